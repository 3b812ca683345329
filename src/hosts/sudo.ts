/**
 * Running a tool through sudo. The tool's own command line goes to sudo as it is, so that a rule
 * can name it. The account cannot signal what runs as root, so it needs one more rule, for `kill`
 * with the target 0: the caller's own process group, and nothing else.
 */
import type { Job } from "./job.ts";
import { oneLine, word } from "./shell.ts";

/** Comes before the watchers start, since they too must signal as root. */
export const FIND_SUDO = "need sudo; sudo=$found; need kill; kill=$found; asroot=1;";

/**
 * Runs one stage of a pipe, and leaves the first lines of its stderr in the file `$0` if it exits
 * with 1, as sudo does when it refuses. On the stderr that stages share, their words run together.
 */
const KEEP_COMPLAINT = oneLine(`
  exec 5>&1;
  code=$({ { "$@" 2>&1 >&5 5>&- 6>&-; echo $? >&6; } | {
    for i in 1 2 3 4; do
      IFS= read -r l || { printf %s "$l"; break; };
      printf '%s\\n' "$l"; printf '%s\\n' "$l" >>"$0";
    done; cat;
  } >&2 5>&- 6>&-; } 6>&1);
  [ "$code" = 1 ] || true >"$0"; exit "\${code:-125}"
`);

/** What goes before the program of a stage. */
export function sudoWords({ stages }: Job, index: number): string[] {
  const apart = stages.length > 1 ? ["/bin/sh", "-c", word(KEEP_COMPLAINT), `"$d/e${index}"`] : [];
  return [...apart, '"$sudo"', "-n", '"$keep"', "--"];
}

/** Statements that send what {@link KEEP_COMPLAINT} kept. The folder is then not used again. */
export function sendComplaints({ sudo, stages }: Job): string {
  if (!sudo || stages.length === 1) return "";
  return `spare=; for i in ${
    [...stages.keys()].join(" ")
  }; do say e$i; head -c 8192 "$d/e$i"; done; say -;`;
}

/** `reaches FLAGS` is true if root's signal, sent with those flags for sudo, comes to this shell. */
const PROVE_KILL = oneLine(`
  # sudo's complaints are told from the tool's by their words.
  export LANGUAGE=C;
  note account "$(id -un)"; note kill "$kill"; note prlimit "$prlimit";
  reaches() {
    heard=; trap heard=1 TERM; "$sudo" -n "$@" -- "$kill" -s TERM 0; trap '' TERM; [ "$heard" ];
  };
  { reaches && "$sudo" -n -l -- "$kill" -s KILL 0; } >/dev/null 2>"$d/said" ||
    { say said; cat "$d/said"; asroot=; refuse sudo; };
`);

function keeping(names: readonly string[]): string {
  return names.length > 0 ? `--preserve-env=${names.join(",")}` : "-H";
}

/** True if sudo lets these variables through. They are given stand-in values. */
function trial(names: readonly string[]): string {
  return `${names.map((name) => `${name}=x `).join("")}reaches ${keeping(names)}`;
}

/** Sets `keep` to the flag that lets the tool's variables through, and makes sudo fail if it cannot. */
function keepVariables({ launch: { env }, secrets = [] }: Job): string {
  const names = Object.keys(env);
  const isSecret = (name: string): boolean =>
    secrets.some((one) => one && env[name]!.includes(one));
  const hidden = names.filter(isSecret);
  if (hidden.length === 0) return `keep=${keeping(names)};`;
  // sudo logs the value of a variable that is named to it. One that env_keep lets through need not
  // be named, which a trial with a stand-in shows; where -E is allowed, that trial shows nothing.
  const plain = keeping(names.filter((name) => !isSecret(name)));
  return `keep=-HE; if ${trial(hidden)} && ! reaches -E; then keep=${plain}; fi;`;
}

/** Statements that refuse unless the tool can be ended, and note what a rule for it would name. */
export function sudoChecks(job: Job): string {
  const notes = job.stages.map((_, index) => `note p${index} "$p${index}";`);
  const names = Object.keys(job.launch.env);
  const survey = `say rules; COLUMNS=99999 "$sudo" -n -l; ${trial(names)} || say unkept;`;
  return [PROVE_KILL, ...notes, job.rehearsal ? survey : keepVariables(job)].join(" ");
}
