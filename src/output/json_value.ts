import { isTable } from "../core/data.ts";

/** How deep parsed output may nest. Later stages recurse, and must not run out of stack. */
export const MAX_DEPTH = 256;

/** What `results` is, in every envelope. */
export type Results = Record<string, unknown>;

/** An object as it is, and anything else under `parsed_output`. */
export function asResults(value: unknown): Results {
  return isTable(value) ? value : { parsed_output: value };
}
