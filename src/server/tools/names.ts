/** The names of the server's own tools, and patterns of names. */
import { RESERVED_PREFIX } from "../../core/mcp_names.ts";

export const READ_RESULT = `${RESERVED_PREFIX}read_result`;
export const WAIT_JOB = `${RESERVED_PREFIX}wait_job`;
export const CANCEL_JOB = `${RESERVED_PREFIX}cancel_job`;

/** The globs of a flag that may be repeated, and may hold several between commas. */
export function splitGlobs(given: readonly string[]): string[] {
  return given.flatMap((list) => list.split(",")).map((glob) => glob.trim());
}
