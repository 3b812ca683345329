/**
 * The vocabulary of the tables that describe a file's keys. The tables are plain literals, written
 * `as const`, so that the types of what is loaded derive from them.
 */
import type { Scalar, Table } from "../data.ts";
import { LIMITS } from "../limits.ts";

/** What any key can say about itself. */
export interface KeyFacts {
  /** One sentence, for editors. */
  readonly help?: string;
  readonly required?: true;
  readonly default?: unknown;
  /** toolclad's own: upstream's runtimes refuse it. */
  readonly extension?: true;
  /** Replaces the general message for a bad or missing value. */
  readonly rule?: string;
}

export type KeyShape =
  | { readonly kind: "string"; readonly values?: readonly string[]; readonly mayHoldNul?: true }
  | { readonly kind: "integer"; readonly min?: number; readonly max?: number }
  | { readonly kind: "boolean" | "number" | "scalar" }
  | { readonly kind: "list"; readonly items: KeySpec; readonly nonEmpty?: true }
  /** A table with fixed keys. */
  | { readonly kind: "table"; readonly keys: Table<KeySpec> }
  /** A table whose keys the author names. */
  | { readonly kind: "map"; readonly values: KeySpec }
  /** A table of any JSON. */
  | { readonly kind: "json" }
  /** The first of these that fits. */
  | { readonly kind: "either"; readonly options: readonly KeySpec[] };

export type KeySpec = KeyShape & KeyFacts;

/** The type of a key's value once it has been checked. */
export type ValueOf<Spec> = Spec extends { values: readonly (infer Word)[] } ? Word
  : Spec extends { kind: "string" } ? string
  : Spec extends { kind: "integer" | "number" } ? number
  : Spec extends { kind: "boolean" } ? boolean
  : Spec extends { kind: "scalar" } ? Scalar
  : Spec extends { items: infer Item } ? readonly ValueOf<Item>[]
  : Spec extends { values: infer Entry } ? Table<ValueOf<Entry>>
  : Spec extends { keys: infer Keys } ? TableOf<Keys>
  : Spec extends { options: readonly (infer Option)[] } ? ValueOf<Option>
  : Table<unknown>;

type AlwaysSet<Keys> = {
  [Key in keyof Keys]: Keys[Key] extends { required: true } | { default: unknown } ? Key : never;
}[keyof Keys];

/** The type of a table with these keys, its defaults filled in. */
export type TableOf<Keys> =
  & { readonly [Key in AlwaysSet<Keys>]: ValueOf<Keys[Key]> }
  & { readonly [Key in Exclude<keyof Keys, AlwaysSet<Keys>>]?: ValueOf<Keys[Key]> };

export const STRING = { kind: "string" } as const;
export const FLAG = { kind: "boolean" } as const;
export const INTEGER = { kind: "integer" } as const;
export const POSITIVE = { kind: "integer", min: 1 } as const;
export const SECONDS = { ...POSITIVE, max: LIMITS.seconds } as const;
export const SCALAR = { kind: "scalar" } as const;
export const STRINGS = { kind: "list", items: STRING } as const;
export const STRING_MAP = { kind: "map", values: STRING } as const;
export const REQUIRED = { ...STRING, required: true } as const;
export const OWN = { extension: true } as const;
export const VERSION_KEY = {
  ...POSITIVE,
  max: 1,
  help: "The version of this file's format.",
} as const;

/** What a table with these keys holds when it is empty. */
export function defaultsOf(keys: Table<KeySpec>): Table<unknown> {
  const defaults = Object.entries(keys).map(([key, spec]) => [key, spec.default]);
  return Object.fromEntries(defaults.filter(([, value]) => value !== undefined));
}
