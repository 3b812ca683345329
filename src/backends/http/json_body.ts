/** `[http.json]`, and a `body_template` that is JSON. No value can change the structure of the JSON. */
import type { ArgValue, DeclaredArg } from "../../core/args/spec.ts";
import { ARG_TYPES } from "../../core/args/types.ts";
import { isTable } from "../../core/data.ts";
import { lonePlaceholder, type Parts } from "../../core/template/placeholders.ts";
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
import { JSON_TYPE } from "./styles.ts";

/** One part of a multipart form: text, or a file. */
export interface Part {
  readonly name: string;
  readonly type?: string | undefined;
  readonly text?: string;
  readonly file?: string;
}

export type Body = string | { readonly file: string } | { readonly parts: readonly Part[] };

export interface BodyTemplate {
  /** Sent unless a header says otherwise. */
  readonly contentType?: string;
  build(given: RequestValues): Body | undefined;
}

/** Gives a piece of JSON text, or nothing if it is to be left out. */
type Piece = (given: RequestValues) => string | undefined;

export const inString = (text: string): string => JSON.stringify(text).slice(1, -1);

/** A value as JSON of its argument's own type. Whole numbers past 2^53 keep their digits. */
function typedJson(arg: DeclaredArg, value: ArgValue): string {
  if (arg.type === "json" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => typedJson(arg, item)).join(",")}]`;
  const bare = ARG_TYPES[arg.type].bare && arg.definition.join === undefined;
  return bare ? String(value) : JSON.stringify(value);
}

export function compileJsonValue(node: unknown, at: KeyPath, names: RequestNames): Piece {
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
  // Without its one argument, there is no body at all.
  const empty = typeof json === "string" ? undefined : "{}";
  return { contentType: JSON_TYPE, build: (given) => piece(given) ?? empty };
}

const BODY = ["http", "body_template"];
const JSON_SCALAR = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/;

/** A placeholder outside any JSON string, where only a value that is itself JSON may stand. */
function compileBare(name: string, names: RequestNames): Piece {
  const parts = checkParts([{ name }], BODY, names, true);
  const arg = names.args.get(name);
  if (arg?.type === "json" || (arg?.definition.list && arg.definition.join === undefined)) {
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
  return (given) => argValue(name, given) === null ? "null" : fillText(parts, given, "the body");
}

export function compileJsonTemplate(parts: Parts, names: RequestNames): BodyTemplate {
  let quoting = false;
  let escaping = false;
  const pieces = parts.map((part): Piece => {
    if (typeof part === "string") {
      for (const character of part) {
        if (character === '"' && !escaping) quoting = !quoting;
        escaping = quoting && !escaping && character === "\\";
      }
      return () => part;
    }
    if (escaping) {
      names.report(BODY, `a backslash comes before '{${part.name}}'`, "remove it, or double it");
    }
    if (!quoting) return compileBare(part.name, names);
    const inner = checkParts([part], BODY, names);
    return (given) => fillText(inner, given, "the body", inString, inString);
  });
  return { contentType: JSON_TYPE, build: (given) => pieces.map((piece) => piece(given)).join("") };
}
