import type { Problem, ToolCladError } from "../core/errors.ts";
import { refusal } from "../core/problems.ts";

/** The refusal of a signature, or of something that is needed to check one. */
export function distrust(problem: Problem): ToolCladError {
  return refusal("signature_invalid", [problem]);
}

/** A doubt is a warning, unless the operator is strict. */
export function doubt(problem: Problem, strict: boolean | undefined): Problem {
  if (strict) throw distrust(problem);
  return problem;
}
