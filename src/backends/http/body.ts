/** `http.body_template` and `[http.json]`. No value can change the structure of the JSON. */
import type { ArgValue, DeclaredArg } from "../../core/args/spec.ts";
import { ARG_TYPES, isFreeText } from "../../core/args/types.ts";
import { isTable } from "../../core/data.ts";
import {
  lonePlaceholder,
  type Parts,
  placeholderNames,
  splitPlaceholders,
} from "../../core/template/placeholders.ts";
import { absentValue } from "../../core/template/values.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import {
  allAbsent,
  argValue,
  checkParts,
  compileTableValue,
  fillText,
  type RequestNames,
  type RequestValues,
} from "./request_parts.ts";

export interface BodyTemplate {
  readonly isJson: boolean;
  build(given: RequestValues): string;
}

/** Gives a piece of JSON text, or nothing if it is to be left out. */
type Piece = (given: RequestValues) => string | undefined;

const jsonEscape = (text: string): string => JSON.stringify(text).slice(1, -1);

/** A value as JSON of its argument's own type. Whole numbers past 2^53 keep their digits. */
function typedJson(arg: DeclaredArg, value: ArgValue): string {
  if (Array.isArray(value)) return `[${value.map((item) => typedJson(arg, item)).join(",")}]`;
  const bare = ARG_TYPES[arg.type].bare && arg.definition.join === undefined;
  return bare ? String(value) : JSON.stringify(value);
}

function compileJsonValue(node: unknown, at: KeyPath, names: RequestNames): Piece {
  if (typeof node === "string") {
    const parts = compileTableValue(node, at, names);
    const arg = names.args.get(lonePlaceholder(parts) ?? "");
    return (given) => {
      if (allAbsent(parts, given)) return undefined;
      if (arg) return typedJson(arg, argValue(arg.name, given)!);
      return JSON.stringify(fillText(parts, given, at.join(".")));
    };
  }
  const isList = Array.isArray(node);
  if (!isList && !isTable(node)) return () => JSON.stringify(node);
  const members = Object.entries(node).map(([key, inner]) => ({
    lead: isList ? "" : `${JSON.stringify(key)}:`,
    piece: compileJsonValue(inner, [...at, key], names),
  }));
  return (given) => {
    const written = members.flatMap(({ lead, piece }) => {
      const json = piece(given);
      return json === undefined ? [] : [lead + json];
    });
    if (written.length === 0 && members.length > 0) return undefined;
    return isList ? `[${written.join(",")}]` : `{${written.join(",")}}`;
  };
}

export function compileJsonBody(json: unknown, names: RequestNames): BodyTemplate {
  const piece = compileJsonValue(json, ["http", "json"], names);
  return { isJson: true, build: (given) => piece(given) ?? "{}" };
}

const BODY = ["http", "body_template"];
const JSON_SCALAR = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/;

/** A placeholder outside any JSON string, where only a value that is itself JSON may stand. */
function compileBare(name: string, names: RequestNames): Piece {
  const parts = checkParts([{ name }], BODY, names, true);
  const arg = names.args.get(name);
  if (arg?.definition.list && arg.definition.join === undefined) {
    return (given) => {
      const items = argValue(name, given);
      if (items === undefined) throw absentValue(name, "the body");
      return typedJson(arg, items);
    };
  }
  const safe = !arg || (ARG_TYPES[arg.type].bare && !arg.definition.list) ||
    (!arg.definition.list &&
      arg.definition.allowed?.every((value) => JSON_SCALAR.test(String(value))));
  if (!safe) {
    names.report(
      BODY,
      `'{${name}}' is text, and outside a JSON string it could change the body's structure`,
      `write "{${name}}" in quotes`,
    );
  }
  return (given) => fillText(parts, given, "the body");
}

function compileJsonTemplate(parts: Parts, names: RequestNames): Piece[] {
  let inString = false;
  let escaping = false;
  return parts.map((part): Piece => {
    if (typeof part === "string") {
      for (const character of part) {
        if (character === '"' && !escaping) inString = !inString;
        escaping = inString && !escaping && character === "\\";
      }
      return () => part;
    }
    if (escaping) {
      names.report(BODY, `a backslash comes before '{${part.name}}'`, "remove it, or double it");
    }
    if (!inString) return compileBare(part.name, names);
    const inner = checkParts([part], BODY, names);
    return (given) => fillText(inner, given, "the body", jsonEscape, jsonEscape);
  });
}

export function compileBodyTemplate(template: string, names: RequestNames): BodyTemplate {
  // A template that opens with {{ doubles all its braces; JSON itself never opens so.
  const parts = splitPlaceholders(template, { json: !/^\s*(?:\[\s*)?\{\{/.test(template) });
  const [start] = parts;
  if (typeof start === "string" && /^\s*["[{]/.test(start)) {
    const pieces = compileJsonTemplate(parts, names);
    return { isJson: true, build: (given) => pieces.map((piece) => piece(given)).join("") };
  }
  for (const name of placeholderNames(checkParts(parts, BODY, names))) {
    const arg = names.args.get(name);
    if (!arg || !(isFreeText(arg) || arg.definition.allow_query)) continue;
    const message =
      `'{${name}}' may hold any punctuation, so it cannot stand in a body that is not JSON`;
    names.report(BODY, message, "use [http.json] or [http.query], or the type string");
  }
  return { isJson: false, build: (given) => fillText(parts, given, "the body", jsonEscape) };
}
