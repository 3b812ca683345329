/**
 * Running a tool through sudo. The tool's own command line goes to sudo as it is, so that a rule
 * can name it. The account cannot signal what runs as root, so it needs one more rule, for `kill`
 * with the target 0: the caller's own process group, and nothing else.
 */
import { quoteArgv } from "../core/template/quote.ts";
import type { Job } from "./job.ts";
import { oneLine } from "./shell.ts";

/** Comes before the watchers start, since they too must signal as root. */
const FIND = `need sudo; sudo=$found; need kill; kill=$found; asroot=1;`;

/** `reaches FLAGS` is true if root's signal, sent with those flags for sudo, comes to this shell. */
const PROVE_KILL = oneLine(`
  note account "$(id -un)"; note kill "$kill";
  reaches() {
    heard=; trap heard=1 TERM; "$sudo" -n "$@" -- "$kill" -s TERM 0; trap '' TERM; [ "$heard" ];
  };
  { reaches && "$sudo" -n -l -- "$kill" -s KILL 0; } >/dev/null 2>"$d/said" ||
    { say said; cat "$d/said"; asroot=; refuse sudo; };
`);

/** Sets `keep` to the flag that lets the tool's variables through, and makes sudo fail if it cannot. */
function keepVariables({ launch: { env }, secrets = [] }: Job): string {
  const names = Object.keys(env);
  const isSecret = (name: string): boolean =>
    secrets.some((one) => one && env[name]!.includes(one));
  const flag = (some: string[]): string =>
    some.length > 0 ? `--preserve-env=${some.join(",")}` : "";
  const hidden = names.filter(isSecret);
  if (hidden.length === 0) return `keep=${flag(names)};`;
  // sudo logs the value of a variable that is named to it. One that env_keep lets through need not
  // be named, which a trial with a stand-in shows; where -E is allowed, that trial shows nothing.
  const trial = `${hidden.map((name) => `${name}=x`).join(" ")} reaches ${flag(hidden)}`;
  const plain = flag(names.filter((name) => !isSecret(name)));
  return `keep=-E; if ${trial} && ! reaches -E; then keep=${plain}; fi;`;
}

/** Statements that refuse unless the tool can be ended, and the words that then go before it. */
export function sudoParts(job: Job): { find: string; checks: string; prefix: string } {
  return {
    find: FIND,
    checks: `${PROVE_KILL} ${keepVariables(job)}`,
    prefix: '"$sudo" -n -H $keep --',
  };
}

/** As a line of sudoers takes it. Spaces are left, since sudo compares the arguments as one text. */
function ruleText(argv: readonly string[]): string {
  const text = argv.map((word) => word.replace(/[\\,:=#*?[\]]/g, "\\$&")).join(" ");
  return argv.length === 1 ? `${text} ""` : text;
}

export function killRule(account: string, kill: string): string {
  return `${account} ALL=(root) NOPASSWD: ${kill} -s TERM 0, ${kill} -s KILL 0`;
}

/** Why sudo would not run the tool, if that is what a failed run's stderr says. */
export function sudoRefusal(
  stderr: string,
  account: string,
  commands: readonly (readonly string[])[],
  variables: readonly string[],
): string | undefined {
  if (
    /^sudo.*not allowed to (set the following environment|preserve the environment)/m.test(stderr)
  ) {
    return "sudo will not pass on the tool's variables; add to sudoers there: " +
      `Defaults:${account} env_keep += "${variables.join(" ")}"`;
  }
  const wantsPassword = /^sudo.*: (a password|interactive authentication) is required/m.test(
    stderr,
  );
  if (!wantsPassword && !/^Sorry, user .* is not allowed to execute/m.test(stderr)) {
    return undefined;
  }
  return `sudo ${wantsPassword ? "wants a password for" : "does not allow"} ` +
    `${commands.map(quoteArgv).join(" | ")}; add to sudoers there: ` +
    `${account} ALL=(root) NOPASSWD: ${commands.map(ruleText).join(", ")}`;
}
