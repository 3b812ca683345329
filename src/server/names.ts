/** The names of the server's own tools, and patterns of names. */
import { RESERVED_PREFIX } from "../core/mcp_names.ts";

export const READ_RESULT = `${RESERVED_PREFIX}read_result`;
export const WAIT_JOB = `${RESERVED_PREFIX}wait_job`;
export const CANCEL_JOB = `${RESERVED_PREFIX}cancel_job`;

/** `*` stands for any run of characters, and `?` for one. */
export function globPattern(glob: string): RegExp {
  const literal = glob.replace(/[\\^$.+()[\]{}|]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\*+/g, ".*").replaceAll("?", ".")}$`);
}
