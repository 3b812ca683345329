import type { Scalar } from "../data.ts";
import type { Pattern } from "../pattern.ts";
import type { ArgDefinition } from "./keys.ts";

/** The built-in argument types. */
export type TypeName =
  | "string"
  | "integer"
  | "number"
  | "port"
  | "boolean"
  | "enum"
  | "scope_target"
  | "url"
  | "path"
  | "ip_address"
  | "cidr"
  | "msf_options"
  | "credential_file"
  | "duration"
  | "regex_match"
  | "literal_text"
  | "json";

/** An argument as it was declared, with its type looked up. */
export interface DeclaredArg {
  readonly name: string;
  /** The built-in type; for a custom type, its base. */
  readonly type: TypeName;
  /** The argument's keys, with a custom type's constraints laid over them. */
  readonly definition: ArgDefinition;
  readonly pattern?: Pattern | undefined;
  readonly rejectPattern?: Pattern | undefined;
  /** The keys that it wrote, and for which its custom type has other values. */
  readonly overridden?: readonly string[] | undefined;
}

/** An argument, with the rules that follow from where its value goes. */
export interface ArgSpec extends DeclaredArg {
  /** Whether the value goes to an HTTP server, where a path is not one of this host's. */
  readonly remote: boolean;
  /** Whether `""` satisfies `required`. Never in argv, where it would drop a token. */
  readonly allowEmpty: boolean;
  /** Whether `allow_whitespace` is set and the backend honours it. */
  readonly whitespace: boolean;
  /** Whether a leading `-` or `+` is refused. */
  readonly refuseLeadingDash: boolean;
  /** Whether the program would read a file named by a leading `@`. */
  readonly refuseLeadingAt: boolean;
}

/** The argument that carries the line of a command that is typed at a program. */
export const LINE_ARG = "command";

/** What a call is checked against. */
export interface Signature {
  /** What a caller passes, in `position` order. */
  readonly args: ReadonlyMap<string, ArgSpec>;
  /** For a typed line: its named groups, which are validated as arguments, and its other checks. */
  readonly line?:
    | {
      readonly pattern: Pattern;
      readonly groups: ReadonlyMap<string, ArgSpec>;
      /** Throws a `Rejection`. */
      check(line: string): void;
    }
    | undefined;
}

/** Everything that is validated in a call: its arguments, and the groups of its line. */
export function allArgs({ args, line }: Signature): ArgSpec[] {
  return [...args.values(), ...line?.groups.values() ?? []];
}

/**
 * A validated value in its own type: a number for `integer`, `number` and `port` (but the exact
 * digits past 2^53), a boolean for `boolean`, any JSON for `json`, and otherwise a string.
 * It is `null` only with `allow_null`.
 */
export type ArgValue = Scalar | null | readonly ArgValue[] | { readonly [key: string]: ArgValue };

/** Validated values by argument name. Absent optionals have no entry. */
export type ArgValues = Readonly<Record<string, ArgValue>>;
