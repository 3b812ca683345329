/** What sudo's refusals mean, and the lines of sudoers that cure them. */
import { quoteArgv } from "../core/template/quote.ts";
import { limitFlags } from "../process/limits.ts";
import type { Job } from "./job.ts";
import type { Transcript } from "./transcript.ts";

const LONGEST_RULE = 500;
const COMPLAINT = /^(sudo(-rs)?: (?!unable to (resolve host|send audit))|Sorry, user ).*/m;
export const WANTS_PASSWORD = /(password|authentication) is required/;

/** In backticks, since a message may go on after it. */
export function addRule(rule: string): string {
  return `add to sudoers there: \`${rule}\``;
}

export function envKeepRule({ launch }: Job, account: string): string {
  const rule = `Defaults:${account} env_keep += "${Object.keys(launch.env).join(" ")}"`;
  return `sudo will not pass on the tool's variables; ${addRule(rule)}`;
}

export function killRule(account: string, kill: string): string {
  return addRule(`${account} ALL=(root) NOPASSWD: ${kill} -s TERM 0, ${kill} -s KILL 0`);
}

/** As a line of sudoers takes it. Spaces are left, since sudo compares the arguments as one text. */
function ruleText(argv: readonly string[]): string {
  const text = argv.map((word) => word.replace(/[\\,:=#*?[\]]/g, "\\$&")).join(" ");
  return argv.length === 1 ? `${text} ""` : text;
}

/** The commands that sudo was given, and the rule for them if one can be shown. */
function cureFor(
  { stages, launch, secrets = [] }: Job,
  refused: number[],
  said: Transcript,
): string {
  const flags = limitFlags(launch.limits);
  const prefix = flags.length > 0 ? [said.text("prlimit"), ...flags] : [];
  const commands = refused.map((i) => [...prefix, said.text(`p${i}`), ...stages[i]!.argv.slice(1)]);
  const programs = commands.map(([program]) => program).join(", ");
  const rule = `${said.text("account")} ALL=(root) NOPASSWD: ${commands.map(ruleText).join(", ")}`;
  // Once it is escaped, redaction would no longer know it.
  if (commands.flat().some((word) => secrets.some((secret) => secret && word.includes(secret)))) {
    return `${programs}; its arguments hold a sensitive value, so write its rule by hand`;
  }
  if (/\p{Cc}/u.test(rule) || rule.length > LONGEST_RULE) {
    return `${programs}; the tool runs a script or a very long command, which no narrow rule can ` +
      "name, so run it without sudo or allow the whole program";
  }
  return `${commands.map(quoteArgv).join(" | ")}; ${addRule(rule)}`;
}

/** What each stage that may have been refused wrote first on stderr. */
function firstWords({ stages }: Job, said: Transcript): string[] {
  if (stages.length > 1) return stages.map((_, index) => said.text(`e${index}`));
  const mayBeSudo = said.marks.get("exit")?.[0] === "1" && !said.part("start")?.bytes().length;
  return [mayBeSudo ? said.stderrStart() : ""];
}

/**
 * Why sudo would not run the tool, if it would not. sudo then exits with 1, which for such programs
 * as grep means "nothing found", and must not be taken for that.
 */
export function sudoRefusal(job: Job, said: Transcript): string | undefined {
  const complaints = firstWords(job, said).map((text) => COMPLAINT.exec(text)?.[0] ?? "");
  const all = complaints.join("\n");
  if (all.trim() === "") {
    // A full disk keeps no stage's complaint.
    const unkept = job.stages.length > 1 && WANTS_PASSWORD.test(said.stderrStart());
    return unkept ? "sudo wants a password for a stage of the pipe" : undefined;
  }
  if (/not allowed to (set the following environment|preserve the environment)/.test(all)) {
    return envKeepRule(job, said.text("account"));
  }
  const wantsPassword = WANTS_PASSWORD.test(all);
  if (!wantsPassword && !/^Sorry/m.test(all)) return "sudo failed";
  const refused = complaints.flatMap((complaint, index) => complaint ? [index] : []);
  return `sudo ${wantsPassword ? "wants a password for" : "does not allow"} ${
    cureFor(job, refused, said)
  }`;
}
