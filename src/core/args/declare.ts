/** Turns `[args.NAME]` into an `ArgSpec`, and reports what is wrong with it. */
import { itemsOf, own } from "../data.ts";
import { messageOf } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { compilePattern, type Pattern } from "../pattern.ts";
import { Rejection } from "../rejection.ts";
import { quoted, suggestion } from "../text.ts";
import type { KeyPath, Report } from "../toml/source.ts";
import { checkConstraints } from "./constraints.ts";
import { parseJson } from "./json_type.ts";
import type { ArgDefinition, CustomType, CustomTypes } from "./keys.ts";
import type { ArgSpec, DeclaredArg } from "./spec.ts";
import { ARG_TYPES, isTypeName } from "./types.ts";
import { describeAccepted, listItems, parseItem } from "./value.ts";

/** Where an argument's value goes. */
export interface Usage {
  readonly whitespaceHonoured: boolean;
  readonly inArgv: boolean;
  readonly startsToken: boolean;
  /** The program reads a file for a value that starts with `@`. */
  readonly readsAtFiles: boolean;
  readonly remote?: boolean;
  /** It keeps its own type, as in JSON, and does not become the text of a program's input. */
  readonly typed?: boolean;
}

export const PATTERN_KEYS = ["pattern", "reject_pattern"] as const;

/** Compiles a manifest's pattern, or reports why it cannot be. */
export function declarePattern(source: string, at: KeyPath, report: Report): Pattern | undefined {
  try {
    if (source.length <= LIMITS.patternLength) return compilePattern(source);
    report(at, `${at.join(".")} is over the limit of ${LIMITS.patternLength} characters`);
  } catch (thrown) {
    const help = "patterns use RE2 syntax, which has no look-around and no back-references";
    report(at, `${at.join(".")} is an invalid pattern: ${messageOf(thrown)}`, help);
  }
  return undefined;
}

function constrained(
  written: ArgDefinition,
  { base: _, ...constraints }: CustomType,
): ArgDefinition {
  // A sentence about the argument's own pattern does not describe the type's.
  const { pattern_description: _own, ...undescribed } = written;
  const isReplaced = written.pattern !== undefined &&
    written.pattern !== (constraints.pattern ?? written.pattern);
  return { ...isReplaced ? undescribed : written, ...constraints };
}

function overriddenKeys(written: ArgDefinition, custom: CustomType): string[] {
  return Object.entries(written)
    .filter(([key, value]) => `${own<unknown>(custom, key) ?? value}` !== `${value}`)
    .map(([key]) => key);
}

/** Looks up an argument's type and checks its keys against each other. */
export function declareArg(
  name: string,
  written: ArgDefinition,
  customTypes: CustomTypes,
  at: KeyPath,
  report: Report,
): DeclaredArg {
  const custom = isTypeName(written.type) ? undefined : own(customTypes, written.type);
  const type = custom?.base ?? written.type;
  if (!isTypeName(type)) {
    const known = [...Object.keys(ARG_TYPES), ...Object.keys(customTypes)];
    const help = suggestion(type, known) ??
      `use one of ${known.join(", ")}, or define it under [types] in toolclad.toml`;
    report([...at, "type"], `unknown type ${quoted(type)} for argument ${quoted(name)}`, help);
    return { name, type: "string", definition: { type } };
  }
  const definition = custom ? constrained(written, custom) : written;
  const [pattern, rejectPattern] = PATTERN_KEYS.map((key) => {
    const source = definition[key];
    return source === undefined ? undefined : declarePattern(source, [...at, key], report);
  });
  const overridden = custom && overriddenKeys(written, custom);
  const declared = { name, type, definition, pattern, rejectPattern, overridden };
  checkConstraints(declared, at, report);
  return declared;
}

export function specFor(arg: DeclaredArg, usage: Usage): ArgSpec {
  const { type, definition } = arg;
  const literal = type === "literal_text";
  // On Node 20, a spread followed by new keys is slow, and gives each object a shape of its own.
  return Object.assign({}, arg, {
    remote: usage.remote === true,
    allowEmpty: literal && !usage.inArgv,
    whitespace: usage.whitespaceHonoured && definition.allow_whitespace === true,
    refuseLeadingDash: !definition.allow_leading_dash && (!literal || usage.startsToken),
    refuseLeadingAt: !definition.allow_leading_at && usage.readsAtFiles && usage.inArgv,
  });
}

/** Refuses the values that have no form where the argument goes. */
export function checkUsage(arg: DeclaredArg, usage: Usage, at: KeyPath, report: Report): void {
  const { name, type, definition } = arg;
  if (usage.inArgv && (type === "json" || definition.allow_empty)) {
    const [key, what] = type === "json" ? ["type", "JSON"] : ["allow_empty", "an empty value"];
    const message = `argument ${quoted(name)} may be ${what}, which cannot stand in an argv`;
    report([...at, key], message, `pass it with stdin = "{${name}}"`);
  } else if (definition.allow_null && !usage.typed && type !== "json") {
    const message = `argument ${
      quoted(name)
    } may be null, which a program can only be given as JSON`;
    report([...at, "allow_null"], message, 'use type = "json" with stdin, or remove allow_null');
  }
}

/** Checks the shape of a default. Scope, DNS and files are checked at each call that uses it. */
export function checkDefault(spec: ArgSpec, at: KeyPath, report: Report): void {
  const { default: value, list } = spec.definition;
  if (value === undefined) return;
  if (value === "" && !list && spec.definition.allow_empty) return;
  if (value === "" && !list && (spec.type === "string" || spec.type === "literal_text")) return;
  try {
    if (value === "") throw new Rejection("must not be empty");
    if (spec.type === "json") return void parseJson(value, spec);
    for (const item of list ? listItems(itemsOf(value), spec) : [value]) parseItem(item, spec);
  } catch (thrown) {
    if (!(thrown instanceof Rejection)) throw thrown;
    const message = `${at.join(".")}.default is invalid: ${
      thrown.forbidden ? "" : "it "
    }${thrown.message}`;
    report(
      [...at, "default"],
      message,
      `remove it, or give ${describeAccepted(spec)}`,
      "invalid_default",
    );
  }
}
