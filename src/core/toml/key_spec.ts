/** The vocabulary of the tables that describe a file's keys. */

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
  | { readonly kind: "string"; readonly values?: readonly string[] }
  | { readonly kind: "integer"; readonly min?: number; readonly max?: number }
  | { readonly kind: "boolean" | "number" | "scalar" }
  | { readonly kind: "list"; readonly items: KeySpec; readonly nonEmpty?: true }
  /** A table with fixed keys. */
  | { readonly kind: "table"; readonly keys: Readonly<Record<string, KeySpec>> }
  /** A table whose keys the author names. */
  | { readonly kind: "map"; readonly values: KeySpec }
  /** A table of any JSON. */
  | { readonly kind: "json" }
  /** `single`, or a list. */
  | { readonly kind: "either"; readonly single: KeySpec; readonly list: KeySpec };

export type KeySpec = KeyShape & KeyFacts;

export const STRING: KeySpec = { kind: "string" };
export const SCALAR: KeySpec = { kind: "scalar" };
export const REQUIRED = { required: true } as const;
export const EXTENSION = { extension: true } as const;

export function text(help: string, facts?: KeyFacts): KeySpec {
  return { kind: "string", help, ...facts };
}

export function oneOf(values: readonly string[], help: string, facts?: KeyFacts): KeySpec {
  return { kind: "string", values, help, ...facts };
}

export function flag(help: string, facts?: KeyFacts): KeySpec {
  return { kind: "boolean", help, ...facts };
}

export function integer(help: string, facts?: KeyFacts & { min?: number; max?: number }): KeySpec {
  return { kind: "integer", help, ...facts };
}

export function listOf(
  items: KeySpec,
  help: string,
  facts?: KeyFacts & { nonEmpty?: true },
): KeySpec {
  return { kind: "list", items, help, ...facts };
}

export function table(help: string, keys: Record<string, KeySpec>, facts?: KeyFacts): KeySpec {
  return { kind: "table", keys, help, ...facts };
}

export function mapOf(values: KeySpec, help: string, facts?: KeyFacts): KeySpec {
  return { kind: "map", values, help, ...facts };
}
