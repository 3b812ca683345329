/** Why a login failed, read from what ssh printed, and what to do about it. */
import { ToolCladError } from "../../core/errors.ts";
import { quoteArgv } from "../../core/template/quote.ts";
import { visible } from "../../core/text.ts";
import type { Destination } from "./client.ts";

/** The exit code of ssh's own failures. */
export const SSH_FAILED = 255;

/** The command with which an operator can try the same login. */
function byHand({ address, port, user, jump, configFile }: Destination): string {
  const flags = Object.entries({ "-F": configFile, "-p": port, "-l": user, "-J": jump })
    .flatMap(([flag, value]) => value === undefined ? [] : [flag, `${value}`]);
  return `\`${quoteArgv(["ssh", ...flags, address])}\``;
}

/** The first that matches wins. A jump's own ssh prints the same words, and names the jump. */
const CAUSES: readonly [RegExp, what: string, cure: (ssh: string) => string][] = [
  [
    /Host key for \S+ has changed|REVOKED HOST KEY/,
    "the host key has changed",
    (ssh) =>
      `find out why; if the new key is right, remove the old one with ssh-keygen -R, and accept the new one with ${ssh}`,
  ],
  [
    /No \S+ host key is known for \S+|Host key verification failed/,
    "the host key is not known",
    (ssh) => `run ${ssh} once and check the fingerprint, or add the key to known_hosts`,
  ],
  [
    /\S+: Permission denied \(.*\)|Too many authentication failures/,
    "the login was refused",
    (ssh) =>
      `check the user, and that its authorized_keys has a key that needs no passphrase or is in the agent; try ${ssh}`,
  ],
  [
    /Bad owner or permissions on .*|.*line \d+: .*|Can't open user config file .*/,
    "ssh refuses its configuration",
    () => "mend that file; it must belong to this account or root, and be writable by no one else",
  ],
  [
    /ssh: (?:connect to host|Could not resolve hostname) .*|stdio forwarding failed|Connection timed out during banner exchange/,
    "it is unreachable",
    (ssh) => `check its address, port and jump, and that sshd is running there; try ${ssh}`,
  ],
];

/** Whether ssh is known to have stopped before it logged in. */
export function failedToLogIn(printed: string): boolean {
  return CAUSES.some(([pattern]) => pattern.test(printed));
}

/** A fault of the host or the way to it. Nothing was started there. */
export function hostUnavailable(message: string): ToolCladError {
  return new ToolCladError("host_unavailable", message);
}

/** The last lines of someone else's text, fit for a message. */
export function lastWords(printed: string): string {
  return visible(printed.trim().split(/\s*\n\s*/).slice(-3).join("; ").slice(-300));
}

/** `code` is ssh's exit code, or `undefined` if it neither answered nor ended. */
export function loginFailure(
  destination: Destination,
  printed: string,
  code: number | null | undefined,
): ToolCladError {
  const ssh = byHand(destination);
  const fail = (what: string, detail: string, cure: string): ToolCladError =>
    hostUnavailable(`${what}${detail && ` (${detail})`}: ${cure}`);
  if (code !== SSH_FAILED && code !== null) {
    const cure = "the account needs a working login shell, no forced command, and start-up files " +
      `that read no input; try ${ssh}`;
    const what = code === undefined
      ? "the login did not finish in time"
      : "the login gave no shell";
    return fail(what, lastWords(printed), cure);
  }
  for (const [pattern, what, cure] of CAUSES) {
    const line = pattern.exec(printed)?.[0];
    if (line !== undefined) return fail(what, lastWords(line), cure(ssh));
  }
  const cure = `read sshd's log there, and try ${ssh}`;
  return fail("the connection closed before the login was done", lastWords(printed), cure);
}
