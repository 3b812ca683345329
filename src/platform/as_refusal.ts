import { ToolCladError } from "../core/errors.ts";
import { visible } from "../core/text.ts";
import { SystemError } from "./interface.ts";

/** A failed system call as a `ToolCladError`, and anything else as it is. */
export function withoutSystemError(thrown: unknown): unknown {
  return thrown instanceof SystemError
    ? new ToolCladError("io_error", visible(thrown.message))
    : thrown;
}

/** Runs `work`, so that a failed system call reaches the caller as a `ToolCladError`. */
export function refusing<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (thrown) {
    throw withoutSystemError(thrown);
  }
}

/** The refusal in what was thrown. Anything else is a bug, and is thrown on. */
export function asRefusal(thrown: unknown): ToolCladError {
  const error = withoutSystemError(thrown);
  if (error instanceof ToolCladError) return error;
  throw error;
}
