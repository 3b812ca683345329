import type { Problem, ToolCladError } from "../errors.ts";
import { refusal } from "../problems.ts";
import { Rejection } from "../rejection.ts";
import type { ArgSpec } from "./spec.ts";
import { describeAccepted } from "./value.ts";

/** A problem with one argument. */
export interface ArgProblem extends Problem {
  /** The value was well formed, and host policy or scope forbade it. */
  readonly forbidden?: boolean;
}

/** Names the argument in a `Rejection`. Anything else that was thrown is thrown on. */
export function argProblem(thrown: unknown, spec: ArgSpec, index?: number): ArgProblem {
  if (!(thrown instanceof Rejection)) throw thrown;
  const { forbidden } = thrown;
  // Only the messages of host policy and scope quote the value.
  const rule = forbidden && spec.definition.sensitive
    ? thrown.message.replace(/'[^']*'/g, "[redacted]")
    : thrown.message;
  const subject = `argument '${spec.name}'${index === undefined ? "" : ` (item ${index + 1})`}`;
  return {
    key: spec.name,
    message: `${subject}${forbidden ? ":" : ""} ${rule}`,
    help: thrown.help ?? `expected ${describeAccepted(spec)}`,
    forbidden,
  };
}

/** One refusal for all of a call's bad arguments. */
export function argsRefusal(problems: readonly ArgProblem[]): ToolCladError {
  const code = problems.every(({ forbidden }) => forbidden) ? "out_of_scope" : "invalid_arguments";
  return refusal(code, problems.map(({ key, message, help }) => ({ key, message, help })));
}
