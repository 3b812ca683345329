import { messageOf } from "../core/errors.ts";
import { SystemError } from "./interface.ts";
import { type Guards, guards, systemError } from "./system_error.ts";

export function translate(thrown: unknown, subject: string): Error {
  if (thrown instanceof SystemError) return thrown;
  const { code = "UNKNOWN" } = thrown as { code?: string };
  // Node checks for a NUL byte itself, where Deno leaves it to the system.
  const known = code === "ERR_INVALID_ARG_VALUE" ? "EINVAL" : code;
  return systemError(known, subject, messageOf(thrown));
}

const guarded = guards(translate);
export const attempt: Guards["attempt"] = guarded.attempt;
export const attemptAsync: Guards["attemptAsync"] = guarded.attemptAsync;
