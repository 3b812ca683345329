/**
 * Rewrites policies so that they need no context, and permit whatever the originals could permit with
 * some arguments, at some time, with approval. What these deny can never be allowed.
 */
import { isTable } from "../../core/data.ts";
import type { Cedar } from "./engine.ts";
import type { Policy } from "./parse.ts";
import { readsOf } from "./reads.ts";

type PolicyJson = Extract<ReturnType<Cedar["policyToJson"]>, { type: "success" }>["json"];
type Expression = PolicyJson["conditions"][number]["body"];

function readsContext(json: unknown): boolean {
  return readsOf(json).length > 0;
}

/** Each part that depends on the context becomes what makes the whole `hoped`, if anything can. */
function assume(expression: unknown, hoped: boolean): unknown {
  if (!readsContext(expression)) return expression;
  const [operator, operands] = Object.entries(expression as object)[0]!;
  if (!isTable(operands)) return { Value: hoped };
  const part = (name: string, hope = hoped): unknown => assume(operands[name], hope);
  if (operator === "!") return { "!": { arg: part("arg", !hoped) } };
  if (operator === "&&" || operator === "||") {
    return { [operator]: { left: part("left"), right: part("right") } };
  }
  if (operator === "if-then-else" && !readsContext(operands.if)) {
    return { [operator]: { if: operands.if, then: part("then"), else: part("else") } };
  }
  return { Value: hoped };
}

export function relaxedPolicies(
  cedar: Cedar,
  policies: ReadonlyMap<string, Policy>,
): { staticPolicies: Record<string, PolicyJson | string> } {
  const entries = [...policies].map(([id, { text }]): [string, PolicyJson | string] => {
    const parsed = cedar.policyToJson(text);
    if (parsed.type !== "success" || !readsContext(parsed.json.conditions)) return [id, text];
    const { json } = parsed;
    const permits = json.effect === "permit";
    // JavaScript has rounded such a number, so no condition near it can be trusted.
    const exact = !/\d{16}/.test(text);
    const conditions = json.conditions.map(({ kind, body }) => {
      const hoped = permits === (kind === "when");
      return { kind, body: (exact ? assume(body, hoped) : { Value: hoped }) as Expression };
    });
    return [id, { ...json, conditions }];
  });
  return { staticPolicies: Object.fromEntries(entries) };
}
