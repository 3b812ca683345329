/** What the parts of an HTTP request share: checking placeholders, and filling them. */
import { argProblem, argsRefusal } from "../../core/args/refusals.ts";
import type { ArgSpec, ArgValue, ArgValues, DeclaredArg } from "../../core/args/spec.ts";
import { own, type Table } from "../../core/data.ts";
import {
  fill,
  lonePlaceholder,
  type Parts,
  placeholderNames,
  secretName,
  splitPlaceholders,
} from "../../core/template/placeholders.ts";
import { absentValue, joined } from "../../core/template/values.ts";
import { suggestion } from "../../core/text.ts";
import type { KeyPath, Report } from "../../core/toml/source.ts";
import type { Encoding } from "./keys.ts";

/** What compiling a request knows, and the placeholders that it has met. */
export interface RequestNames {
  readonly args: ReadonlyMap<string, DeclaredArg>;
  readonly encodings: Table<Encoding>;
  readonly used: Set<string>;
  /** The arguments whose encoding has been applied somewhere. */
  readonly encoded: Set<string>;
  readonly report: Report;
}

/** What filling a request needs. */
export interface RequestValues {
  readonly args: ReadonlyMap<string, ArgSpec>;
  readonly values: ArgValues;
  secret(name: string): string;
}

const STYLES_IN = {
  path: ["simple", "label", "matrix"],
  header: ["simple"],
  "query or form": [
    "form",
    "spaceDelimited",
    "pipeDelimited",
    "tabDelimited",
    "deepObject",
    "json",
  ],
  "multipart form": [] as string[],
};

/** The encoding of an argument that stands in this kind of place, if the manifest gives one. */
export function encodingIn(
  place: keyof typeof STYLES_IN,
  name: string | undefined,
  { encodings, encoded, report }: RequestNames,
): Encoding | undefined {
  const encoding = own(encodings, name ?? "");
  if (!encoding) return undefined;
  encoded.add(name!);
  const styles = STYLES_IN[place];
  if (encoding.style !== undefined && !styles.includes(encoding.style)) {
    const help = styles.length > 0 ? `use one of ${styles.join(", ")}` : "remove it";
    const message = `the style ${encoding.style} of '${name}' does not apply in a ${place}`;
    report(["http", "encoding", name!, "style"], message, help);
  }
  return encoding;
}

/** Checks that each placeholder is declared. A list or JSON fits only where `takesAny` says so. */
export function checkParts(
  parts: Parts,
  at: KeyPath,
  { args, used, report }: RequestNames,
  takesAny = false,
): Parts {
  for (const name of placeholderNames(parts)) {
    used.add(name);
    const arg = args.get(name);
    if (!arg && secretName(name) === undefined) {
      const help = suggestion(name, args.keys()) ??
        `declare it, or write {{${name}}} for literal braces`;
      report(at, `unresolved placeholder '{${name}}'`, help);
    } else if (arg?.definition.list && arg.definition.join === undefined && !takesAny) {
      const help = "give it a join, or use it alone in [http.query] or [http.json]";
      report(at, `the list '${name}' cannot stand inside ${at.join(".")}`, help);
    } else if (arg?.type === "json" && !takesAny) {
      const help = `use it alone, as "{${name}}", in [http.json], [http.form] or [http.query]`;
      report(at, `the JSON of '${name}' cannot stand inside ${at.join(".")}`, help);
    }
  }
  return parts;
}

/** A value of one of the tables of `[http]`, where a lone placeholder may be a list or JSON. */
export function compileTableValue(text: string, at: KeyPath, names: RequestNames): Parts {
  const parts = splitPlaceholders(text);
  return checkParts(parts, at, names, lonePlaceholder(parts) !== undefined);
}

export function argValue(name: string, { args, values }: RequestValues): ArgValue | undefined {
  const value = own(values, name);
  return value === undefined ? undefined : joined(args.get(name)!, value);
}

/** Writes an argument's value, and names the argument if the value cannot be written so. */
export function written<Text>(
  name: string,
  given: RequestValues,
  place: string,
  write: (value: ArgValue) => Text,
): Text {
  const value = argValue(name, given);
  if (value === undefined) throw absentValue(name, place);
  try {
    return write(value);
  } catch (thrown) {
    throw argsRefusal([argProblem(thrown, given.args.get(name)!)]);
  }
}

/** Whether the text has arguments in it and none of them has a value, so that it is left out. */
export function allAbsent(parts: Parts, given: RequestValues): boolean {
  const args = placeholderNames(parts).filter((name) => secretName(name) === undefined);
  return args.length > 0 && args.every((name) => argValue(name, given) === undefined);
}

/** Fills text in which every argument must have a value, and null is none. */
export function fillText(
  parts: Parts,
  given: RequestValues,
  place: string,
  encodeValue: (text: string) => string = String,
  encodeSecret: (text: string) => string = String,
): string {
  return fill(parts, (name) => {
    const secret = secretName(name);
    if (secret !== undefined) return encodeSecret(given.secret(secret));
    const value = argValue(name, given);
    if (value === undefined || value === null) throw absentValue(name, place);
    return encodeValue(String(value));
  });
}
