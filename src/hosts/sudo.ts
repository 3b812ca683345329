/**
 * Running a tool through sudo. The tool's own command line goes to sudo as it is, so that a rule
 * can name it. The account cannot signal what runs as root, so it needs one more rule, for `kill`
 * with the target 0: the caller's own process group, and nothing else.
 */
import { quoteArgv } from "../core/template/quote.ts";
import { limitFlags } from "../process/limits.ts";
import type { Job } from "./job.ts";
import { oneLine } from "./shell.ts";
import type { Transcript } from "./transcript.ts";

/** Comes before the watchers start, since they too must signal as root. */
export const FIND_SUDO = "need sudo; sudo=$found; need kill; kill=$found; asroot=1;";

/** What goes before each program. */
export const SUDO_WORDS = ['"$sudo"', "-n", '"$keep"', "--"];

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

/** As a line of sudoers takes it. Spaces are left, since sudo compares the arguments as one text. */
function ruleText(argv: readonly string[]): string {
  const text = argv.map((word) => word.replace(/[\\,:=#*?[\]]/g, "\\$&")).join(" ");
  return argv.length === 1 ? `${text} ""` : text;
}

export function envKeepRule({ launch }: Job, account: string): string {
  return "sudo will not pass on the tool's variables; add to sudoers there: " +
    `Defaults:${account} env_keep += "${Object.keys(launch.env).join(" ")}"`;
}

export function killRule(account: string, kill: string): string {
  return `${account} ALL=(root) NOPASSWD: ${kill} -s TERM 0, ${kill} -s KILL 0`;
}

/** Each program as sudo was given it. */
function commandsOf({ stages, launch }: Job, said: Transcript): string[][] {
  const flags = limitFlags(launch.limits);
  const prefix = flags.length > 0 ? [said.text("prlimit"), ...flags] : [];
  return stages.map(({ argv }, index) => [...prefix, said.text(`p${index}`), ...argv.slice(1)]);
}

/**
 * Why sudo would not run the tool, if stderr says that it would not. sudo then exits with 1, which
 * for such programs as grep means "nothing found", and must not be taken for that.
 */
export function sudoRefusal(job: Job, said: Transcript): string | undefined {
  const stderr = new TextDecoder().decode(said.stderr.bytes().subarray(0, 8192));
  const complaint = /^(sudo(-rs)?: (?!unable to (resolve host|send audit))|Sorry, user ).*/m.exec(
    stderr,
  )?.[0];
  if (complaint === undefined) return undefined;
  const account = said.text("account");
  if (/not allowed to (set the following environment|preserve the environment)/.test(complaint)) {
    return envKeepRule(job, account);
  }
  const wantsPassword = /(password|authentication) is required/.test(complaint);
  if (!wantsPassword && !complaint.startsWith("Sorry")) return "sudo failed";
  const commands = commandsOf(job, said);
  return `sudo ${wantsPassword ? "wants a password for" : "does not allow"} ` +
    `${commands.map(quoteArgv).join(" | ")}; add to sudoers there: ` +
    `${account} ALL=(root) NOPASSWD: ${commands.map(ruleText).join(", ")}`;
}
