import { type ErrorCode, messageOf, ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { SystemError } from "../platform/interface.ts";

const NO_FILES = "too many files are open; run fewer calls at once, or raise ulimit -n";

const CAUSES: Record<string, readonly [ErrorCode, string]> = {
  E2BIG: ["invalid_arguments", "its arguments are longer than the system allows; send less"],
  EMFILE: ["busy", NO_FILES],
  ENFILE: ["busy", NO_FILES],
  EAGAIN: ["busy", "too many processes are running; run fewer calls at once, or raise ulimit -u"],
  ENOMEM: ["busy", "the system is out of memory"],
  ENOENT: ["program_not_found", "its working folder, or the interpreter that it names, is missing"],
  EACCES: ["program_not_found", "this user may not run it, or may not enter its working folder"],
  ENOEXEC: ["program_not_found", "it is not a program for this machine; a script needs a #! line"],
};

/** The refusal for a program that the system would not start. */
export function spawnError(name: string, thrown: unknown): ToolCladError {
  if (thrown instanceof ToolCladError) return thrown;
  const known = thrown instanceof SystemError ? CAUSES[thrown.code] : undefined;
  const [code, reason] = known ?? ["io_error", messageOf(thrown)];
  return new ToolCladError(code, `cannot start ${quoted(name)}: ${reason}`);
}
