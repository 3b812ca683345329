import { messageOf, ToolCladError } from "../core/errors.ts";
import { textBetween } from "./budget.ts";
import type { StoredResult } from "./stored_result.ts";

const MOST_GROWTH = 32;

/**
 * How many copies of its input an expression could make. Each list or table that it builds
 * multiplies them by its width, and each `to_string` can double the escapes.
 */
function growthOf(expression: string): number {
  const bare = expression.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, "_");
  const widths: number[] = [];
  let growth = 1;
  for (const [token] of bare.matchAll(/to_string|[,()[\]{}]/g)) {
    if (token === "to_string") growth *= 2;
    else if (token === ",") widths.push((widths.pop() ?? 1) + 1);
    else if ("([{".includes(token)) widths.push(1);
    else if (token === ")") widths.pop();
    else growth *= widths.pop() ?? 1;
  }
  return growth;
}

/** Applies a caller's JMESPath expression to the `results` that were stored. */
export async function query({ format, bytes }: StoredResult, expression: string): Promise<unknown> {
  if (growthOf(expression) > MOST_GROWTH) {
    throw new ToolCladError(
      "invalid_arguments",
      `'query' could repeat the result more than ${MOST_GROWTH} times: select fewer fields at once`,
    );
  }
  const { compileQuery } = await import("../core/output/jmespath.ts");
  const text = textBetween(bytes, 0, bytes.length);
  try {
    return compileQuery(expression)(format === "json" ? JSON.parse(text) : { raw_output: text });
  } catch (thrown) {
    throw new ToolCladError("invalid_arguments", `'query' failed: ${messageOf(thrown)}`);
  }
}
