import { quoted } from "./text.ts";

/** A signal's reason when the caller is not who stops a call, so that the record can say why. */
export class Cancellation extends Error {
  override name = "AbortError";
  readonly person: string | undefined;

  constructor(message: string, person?: string) {
    super(message);
    this.person = person;
  }
}

export function cancelledBy(person: string): Cancellation {
  return new Cancellation(`cancelled by ${quoted(person)}`, person);
}

export function cancellationOf(signal: AbortSignal | undefined): Cancellation | undefined {
  return signal?.reason instanceof Cancellation ? signal.reason : undefined;
}
