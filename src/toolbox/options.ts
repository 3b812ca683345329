import { ToolCladError } from "../core/errors.ts";
import { quoted, suggestion } from "../core/text.ts";
import type { CallOptions, OperatorOptions } from "./types.ts";

export const CALL_OPTIONS: readonly (keyof CallOptions)[] = [
  "dryRun",
  "gate",
  "approve",
  "principal",
  "signal",
  "onProgress",
];

export const OPERATOR_OPTIONS: readonly (keyof OperatorOptions)[] = [
  "roots",
  "policies",
  "sandbox",
  "ledger",
  "resolver",
];

/** An option that was ignored, such as `dry_run` or `sandbox`, would let a call run without a guard. */
export function refuseUnknownOptions(
  options: object,
  known: readonly string[],
  taker: string,
): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const hint = suggestion(unknown, known) ?? `it takes ${known.join(", ")}`;
  throw new ToolCladError("usage", `${taker} has no option ${quoted(unknown)}; ${hint}`);
}
