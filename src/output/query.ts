import { compileQuery } from "./select.ts";
import { leastBytes, MIB } from "./size.ts";

/** What a query may build in all: this many times the result, and a little for a small one. */
const MOST_GROWTH = 8;

/** Applies a caller's JMESPath expression to a stored result. Throws if it builds too much. */
export function runQuery(format: "text" | "json", bytes: Uint8Array, expression: string): unknown {
  let room = MOST_GROWTH * bytes.length + MIB;
  const query = compileQuery(expression, (built) => {
    if ((room -= leastBytes(built, room)) >= 0) return;
    throw new Error(`it builds over ${MOST_GROWTH} times the result's size; select less at once`);
  });
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return query(format === "json" ? JSON.parse(text) : { raw_output: text });
}
