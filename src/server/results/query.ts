import { messageOf, ToolCladError } from "../../core/errors.ts";
import { leastBytes, textBetween } from "./budget.ts";
import type { StoredResult } from "./stored_result.ts";

/** What a query may build in all: this many times the result, and a little for a small one. */
const MOST_GROWTH = 8;
const SPARE_BYTES = 1024 * 1024;

/** Applies a caller's JMESPath expression to the `results` that were stored. */
export async function query({ format, bytes }: StoredResult, expression: string): Promise<unknown> {
  const { compileQuery } = await import("../../output/select.ts");
  const text = textBetween(bytes, 0, bytes.length);
  let room = MOST_GROWTH * bytes.length + SPARE_BYTES;
  const onBuilt = (value: unknown): void => {
    if ((room -= leastBytes(value, room)) >= 0) return;
    throw new Error(`it builds over ${MOST_GROWTH} times the result's size; select less at once`);
  };
  try {
    const results = format === "json" ? JSON.parse(text) : { raw_output: text };
    return compileQuery(expression, onBuilt)(results);
  } catch (thrown) {
    throw new ToolCladError("invalid_arguments", `'query' failed: ${messageOf(thrown)}`);
  }
}
