import type { Status } from "../../core/envelope.ts";

/**
 * Whether a tool was stopped or lost before it had finished writing, so that its output may end in
 * the middle of a secret. A program that chose its own exit code has finished.
 */
export function endedEarly(
  { status, exitCode = -1 }: { status: Status; exitCode?: number | undefined },
): boolean {
  return status === "timeout" || (status === "error" && exitCode === -1);
}
