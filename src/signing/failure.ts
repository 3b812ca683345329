import type { Problem, ToolCladError } from "../core/errors.ts";
import { refusal } from "../core/problems.ts";

/** The refusal of a signature, or of something that is needed to check one. */
export function signatureError(problem: Problem): ToolCladError {
  return refusal("signature_invalid", [problem]);
}

/** A lesser fault of a signature is a warning, unless the operator is strict. */
export function warnUnlessStrict(problem: Problem, strict: boolean | undefined): Problem {
  if (strict) throw signatureError(problem);
  return problem;
}
