import { narrow, type Narrowing, narrows } from "./narrow.ts";
import { compileQuery, type Query } from "./select.ts";
import { leastBytes, MIB } from "./size.ts";

/** What a caller asks of a stored result. The JMESPath `query` comes first. */
export interface Selection extends Narrowing {
  readonly query?: string | undefined;
}

/** What a query may build in all: this many times the result, and a little for a small one. */
const MOST_GROWTH = 8;

/** Applies a caller's selection to a stored result. Throws if it builds too much. */
export function runQuery(format: "text" | "json", bytes: Uint8Array, asked: Selection): unknown {
  let room = MOST_GROWTH * bytes.length + MIB;
  const compile = (expression: string): Query =>
    compileQuery(expression, (built) => {
      if ((room -= leastBytes(built, room)) >= 0) return;
      throw new Error(`it builds over ${MOST_GROWTH} times the result's size; select less at once`);
    });
  const query = compile(asked.query ?? "@");
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const selected = query(format === "json" ? JSON.parse(text) : { raw_output: text });
  return narrows(asked) ? narrow(selected, asked, compile) : selected;
}
