/** What the parts of an HTTP request share: checking placeholders, and filling them. */
import type { ArgValue, ArgValues, DeclaredArg } from "../../core/args/spec.ts";
import { own } from "../../core/data.ts";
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

/** What compiling a request knows, and the placeholders that it has met. */
export interface RequestNames {
  readonly args: ReadonlyMap<string, DeclaredArg>;
  readonly used: Set<string>;
  readonly report: Report;
}

/** What filling a request needs. */
export interface RequestValues {
  readonly args: ReadonlyMap<string, DeclaredArg>;
  readonly values: ArgValues;
  secret(name: string): string;
}

/** Checks that each placeholder is declared. A list fits only where `takesList` says so. */
export function checkParts(
  parts: Parts,
  at: KeyPath,
  { args, used, report }: RequestNames,
  takesList = false,
): Parts {
  for (const name of placeholderNames(parts)) {
    used.add(name);
    const definition = args.get(name)?.definition;
    if (!definition && secretName(name) === undefined) {
      const help = suggestion(name, args.keys()) ??
        `declare it, or write {{${name}}} for literal braces`;
      report(at, `unresolved placeholder '{${name}}'`, help);
    } else if (definition?.list && definition.join === undefined && !takesList) {
      const help = "give it a join, or use it alone in [http.query] or [http.json]";
      report(at, `the list '${name}' cannot stand inside ${at.join(".")}`, help);
    }
  }
  return parts;
}

/** A value of `[http.query]` or `[http.json]`, where a lone placeholder may be a list. */
export function compileTableValue(text: string, at: KeyPath, names: RequestNames): Parts {
  const parts = splitPlaceholders(text);
  return checkParts(parts, at, names, lonePlaceholder(parts) !== undefined);
}

export function argValue(name: string, { args, values }: RequestValues): ArgValue | undefined {
  const value = own(values, name);
  return value === undefined ? undefined : joined(args.get(name)!, value);
}

/** Whether the text has arguments in it and none of them has a value, so that it is left out. */
export function allAbsent(parts: Parts, given: RequestValues): boolean {
  const args = placeholderNames(parts).filter((name) => secretName(name) === undefined);
  return args.length > 0 && args.every((name) => argValue(name, given) === undefined);
}

/** Fills text in which every argument must have a value. */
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
    if (value === undefined) throw absentValue(name, place);
    return encodeValue(String(value));
  });
}
