import { messageOf, ToolCladError } from "../core/errors.ts";
import { SystemError } from "./interface.ts";
import { type Guards, guards, notGranted, systemError } from "./system_error.ts";

/** For errors that Deno gives no `code`. These numbers are the same on every POSIX system. */
const BY_NUMBER: Readonly<Record<string, string>> = {
  1: "EPERM",
  2: "ENOENT",
  7: "E2BIG",
  9: "EBADF",
  13: "EACCES",
  20: "ENOTDIR",
  21: "EISDIR",
  22: "EINVAL",
};

/** Deno's refusal for want of an `--allow-*` flag, as one line. */
export function missingPermission(thrown: unknown): ToolCladError | undefined {
  const name = (thrown as Error | undefined)?.name;
  if (name !== "NotCapable" && name !== "PermissionDenied") return undefined;
  const message = messageOf(thrown);
  const flag = /--allow-[a-z]+(?![^]*--allow-)/.exec(message)?.[0];
  if (!flag || !message.startsWith("Requires ")) return undefined;
  const access = /^Requires (\w+ access(?: to .*?)?), (?:run again|specify)/.exec(message)?.[1];
  return notGranted(access ?? "a permission", flag);
}

export function translate(thrown: unknown, subject: string): Error {
  if (thrown instanceof SystemError || thrown instanceof ToolCladError) return thrown;
  const message = messageOf(thrown);
  const { code, name } = thrown as { code?: string; name?: string };
  const known = code || BY_NUMBER[/\(os error (\d+)\)/.exec(message)?.[1] ?? ""] ||
    (name === "NotFound" ? "ENOENT" : /\bNUL byte/i.test(message) ? "EINVAL" : "UNKNOWN");
  return missingPermission(thrown) ?? systemError(known, subject, message);
}

const guarded = guards(translate);
export const attempt: Guards["attempt"] = guarded.attempt;
export const attemptAsync: Guards["attemptAsync"] = guarded.attemptAsync;
