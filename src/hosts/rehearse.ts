/** Whether a host could run a tool, found out by every step of a call but the last. */
import { ToolCladError } from "../core/errors.ts";
import { globPattern } from "../core/glob.ts";
import { quoted } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { basename } from "../platform/path.ts";
import { requireFloors } from "./floors.ts";
import type { Job } from "./job.ts";
import { sendJob } from "./run.ts";
import type { Connection } from "./ssh/connection.ts";
import { hostUnavailable } from "./ssh/failures.ts";
import { addRule, envKeepRule } from "./sudoers.ts";
import type { Transcript } from "./transcript.ts";

const DEADLINE_MS = 30_000;

/** What is known of a tool before there are any arguments. */
export type Needs = Pick<Job, "stages" | "launch" | "sudo">;

/** The commands that `sudo -l` lists as needing no password, each with whether it takes SETENV. */
function freeCommands(listing: string): { program: string; setenv: boolean }[] {
  const neverAsks = /!authenticate\b/.test(listing);
  return [...listing.matchAll(/^\s+\([^)]*\) (.*)$/gm)].flatMap(([, rules]) => {
    let [free, setenv] = [neverAsks, false];
    return rules!.split(/(?<!\\), /).flatMap((rule) => {
      const [, tags = "", program = ""] = /^(?:\([^)]*\) )?((?:[A-Z_]+: )*)(\S*)/.exec(rule)!;
      if (/PASSWD:/.test(tags)) free = tags.includes("NOPASSWD:");
      if (/SETENV:/.test(tags)) setenv = !tags.includes("NOSETENV:");
      return free ? [{ program, setenv: setenv || program === "ALL" }] : [];
    });
  });
}

/** A call's arguments are not known, so this asks only whether some rule names each program. */
function requireRules(job: Job, said: Transcript): void {
  const [account, commands] = [said.text("account"), freeCommands(said.text("rules"))];
  for (const index of job.stages.keys()) {
    const file = said.text("prlimit") || said.text(`p${index}`);
    // /bin and /usr/bin are often one folder.
    const rules = commands.filter(({ program }) =>
      program === "ALL" || basename(program) === basename(file) ||
      globPattern(program.replace(/\/$/, "/*")).test(file)
    );
    const fault = rules.length === 0
      ? `sudo wants a password for ${quoted(file)}; ` +
        addRule(`${account} ALL=(root) NOPASSWD: ${file} ARGUMENTS`) +
        ", where ARGUMENTS are those in the command that `toolclad test` shows"
      : said.marks.has("unkept") && !rules.some(({ setenv }) => setenv) &&
        envKeepRule(job, account);
    if (fault) throw new ToolCladError("guard_unavailable", fault);
  }
}

/** Throws what a call would be refused with. Only programs that have a floor are run, to ask their version. */
export async function rehearse(
  connection: Connection,
  needs: Needs,
  signal?: AbortSignal,
): Promise<void> {
  const id = platform.randomHex(16);
  const job: Job = { ...needs, id, timeoutMs: DEADLINE_MS, maxBytes: 65_536, rehearsal: true };
  const { said } = await sendJob(connection, job, signal);
  if (!said.marks.has("exit")) throw hostUnavailable("it stopped answering; check the network");
  if (job.sudo) requireRules(job, said);
  await requireFloors(connection, job.launch, signal);
}
