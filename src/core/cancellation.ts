import { quoted } from "./text.ts";

/** A signal's reason when someone other than the caller cancels, so that the record can name them. */
export class CancelledBy extends Error {
  override name = "AbortError";
  readonly person: string;

  constructor(person: string) {
    super(`cancelled by ${quoted(person)}`);
    this.person = person;
  }
}

export function cancellationOf(signal: AbortSignal | undefined): CancelledBy | undefined {
  return signal?.reason instanceof CancelledBy ? signal.reason : undefined;
}

/** A signal's reason when a call can no longer be sure that its lock is its own. */
export class LockLost extends Error {
  override name = "AbortError";

  constructor() {
    super("its lock could not be renewed in the database of [state] postgres");
  }
}
