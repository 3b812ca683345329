/** The wrapper's reasons for starting nothing, in words. */
import { own } from "../core/data.ts";
import { type ErrorCode, ToolCladError } from "../core/errors.ts";
import { quoted, visible } from "../core/text.ts";
import { searchPath } from "../process/program.ts";
import type { Job } from "./job.ts";
import { lastWords } from "./ssh/failures.ts";
import { killRule, WANTS_PASSWORD } from "./sudoers.ts";
import type { Transcript } from "./transcript.ts";

const NEEDED_FOR: Readonly<Record<string, string>> = {
  prlimit: "[tool.limits] needs it; install util-linux there",
  sudo: "install it there, or take the tool out of the host's sudo list",
  kill: "toolclad needs it to end what runs through sudo; install procps there",
};

function missingProgram(name: string, extraPath: readonly string[]): ToolCladError {
  const path = visible(searchPath(extraPath));
  const cure = own(NEEDED_FOR, name) ??
    (name.startsWith("/")
      ? "install it there"
      : `install it there, or add its folder to [runtime] path (now ${path})`);
  return new ToolCladError("program_not_found", `the host has no program ${quoted(name)}: ${cure}`);
}

function sudoUnusable(said: string, account: string, kill: string): ToolCladError {
  const what = WANTS_PASSWORD.test(said)
    ? "sudo wants a password for the command that ends a tool"
    : `sudo cannot end a tool (${lastWords(said) || "its signal did not reach the process group"})`;
  const tty = said.includes("tty") ? `, and \`Defaults:${account} !requiretty\`` : "";
  const message = `${what}, so none is started; ${killRule(account, kill)}${tty}`;
  return new ToolCladError("guard_unavailable", visible(message));
}

const REASONS: Readonly<Record<string, readonly [ErrorCode, string]>> = {
  group: [
    "guard_unavailable",
    "the login has no process group of its own, so a tool could not be ended; if the account has a forced command, have it use exec",
  ],
  write: [
    "host_unavailable",
    "cannot write the call's scratch files in /tmp there; free some space, or check that folder's mode",
  ],
  moved: [
    "invalid_arguments",
    "a path changed on the host after it was checked, so the tool was not started; call again",
  ],
  cwd: ["unbound_root", "the account cannot enter the tool's working folder; check its mode"],
  limits: [
    "guard_unavailable",
    "cannot apply [tool.limits] there: a value is above the account's hard limit, or too low for a program to start; change the value or that limit",
  ],
  nproc: [
    "guard_unavailable",
    "cannot apply [tool.limits] nproc: Linux ignores it for root; run the tool as an ordinary account, without sudo",
  ],
};

export function refusalOf(reason: string, said: Transcript, job: Job): ToolCladError {
  if (reason === "program") return missingProgram(said.text("missing"), job.launch.extraPath);
  if (reason === "sudo") {
    return sudoUnusable(said.text("said"), said.text("account"), said.text("kill"));
  }
  const [code, message] = own(REASONS, reason) ?? REASONS.write!;
  return new ToolCladError(code, message);
}
