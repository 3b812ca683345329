import type { Scalar } from "../data.ts";
import type { Host } from "../net/host.ts";
import type { ArgSpec } from "./spec.ts";

/** Everything that one argument type knows. */
export interface ArgType {
  /** Turns a value's text into its canonical form, or throws a `Rejection`. */
  parse(text: string, spec: ArgSpec): Scalar;
  /** What is accepted, in words that follow "expected". */
  accepts(spec: ArgSpec): string;
  /** The JSON Schema of one value. */
  schema(spec: ArgSpec): Record<string, unknown>;
  /** For a network target: the host in a value that has been parsed. */
  readonly host?: (text: string, spec: ArgSpec) => Host;
  /** Whether it is text with no grammar of its own. */
  readonly plainText?: true;
  /** Whether its values are all listed, so that `pattern` does not apply. */
  readonly closed?: true;
  /** Whether a value is written in JSON without quotes. */
  readonly bare?: true;
}
