/**
 * The fixed shell text around util-linux `script`, which supplies the terminal. The program's argv
 * travels in variables, so no value is ever part of this text.
 */
import type { Table } from "../core/data.ts";

/**
 * `script` gives the program a session of its own, out of reach of a signal to our group. So a
 * keeper ends that session when `script` exits or our end of stdin closes, which also happens when
 * toolclad is killed. It runs in the program's PID namespace, where the ids that it hears are true.
 * A stopped program is continued to hear the hang-up. `script` stops with it, and so is killed.
 */
const KEEPER = String.raw`
trap : TERM
exec 4>&1 5<&0
{
  { trap : TERM; cat <&5 3>&- 4>&- & echo relay $! >&3; exec >&-; wait; echo end >&3; } |
    { "$1" -qefE "$2" -c "$3" /dev/null >&4 4>&- 5<&-; echo code $? >&3; }
} 3>&1 | {
  trap '' HUP INT TERM PIPE
  relay= script= session= code= ended=
  until [ "$code" ] || { [ "$ended" ] && [ "$session" ]; }; do
    read -r event value || break
    case $event in
      relay) relay=$value ;; script) script=$value ;; session) session=$value ;;
      code) code=$value ;; end) ended=1 ;;
    esac
  done
  members() {
    [ "$session" ] || return
    grep -lsE "\) [^Z] [0-9]+ [0-9]+ $session [^)]*\$" /proc/[0-9]*/stat | cut -d/ -f3
  }
  left=$(members)
  if [ "$left" ]; then kill -HUP $left; kill -TERM $left; kill -CONT $left; fi
  turns=0
  while [ "$left" ] && [ $((turns += 1)) -le $(($4 + 50)) ]; do
    if [ $turns -gt $4 ]; then kill -KILL $left; fi
    sleep 0.05
    left=$(members)
  done
  [ "$code" ] || kill -KILL $script
  while [ -z "$relay$ended" ] && read -r event value; do
    if [ "$event" = relay ]; then relay=$value; fi
  done
  [ "$ended" ] || kill -KILL $relay
  [ "$code" ] || code=1
  exit $code
} 2>/dev/null 5<&-
`;

const KEEPER_TURN_MS = 50;
/** Wide enough that a line editor never wraps or scrolls the longest line. */
export const COLUMNS = 8192;

/** The argv and variables that run `argv` on a terminal. */
export function onTerminal(
  argv: readonly string[],
  options: { readonly script: string; readonly echo: boolean; readonly graceMs: number },
): { argv: string[]; env: Table<string> } {
  const names = argv.map((_, index) => `TOOLCLAD_ARGV_${index}`);
  const inner = [
    "echo script $PPID >&3; echo session $$ >&3",
    `stty cols ${COLUMNS} rows 1000 -onlcr`,
    `set -- ${names.map((name) => `"$${name}"`).join(" ")}`,
    `unset SHELL ${names.join(" ")}`,
    'exec "$@" 3>&-',
  ].join("; ");
  const echo = options.echo ? "always" : "never";
  const turns = `${Math.ceil(options.graceMs / KEEPER_TURN_MS)}`;
  return {
    argv: ["/bin/sh", "-c", KEEPER, "toolclad-terminal", options.script, echo, inner, turns],
    env: { ...Object.fromEntries(names.map((name, i) => [name, argv[i]!])), SHELL: "/bin/sh" },
  };
}
