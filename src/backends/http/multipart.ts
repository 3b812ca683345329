/** `[http.multipart]` and `http.body_file`. Files are only named here; they are read at sending. */
import type { ArgValue, DeclaredArg } from "../../core/args/spec.ts";
import { isPathType } from "../../core/args/types.ts";
import { itemsOf } from "../../core/data.ts";
import { lonePlaceholder } from "../../core/template/placeholders.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import { compileWhole } from "./form.ts";
import { type BodyTemplate, compileJsonValue, type Part } from "./json_body.ts";
import {
  allAbsent,
  argValue,
  compileTableValue,
  encodingIn,
  fillText,
  type RequestNames,
  type RequestValues,
} from "./request_parts.ts";
import { JSON_TYPE, plainText, sendsJson } from "./styles.ts";

/** Only a root keeps a caller from sending any file of this machine. */
function checkFile(
  { name, type, definition }: DeclaredArg,
  at: KeyPath,
  names: RequestNames,
): void {
  const isFile = isPathType(type) && definition.root !== undefined &&
    (definition.kind === "file" || type === "credential_file") && definition.join === undefined;
  if (isFile) return;
  const help = 'use type = "path" with a root and kind = "file"; for a name as text, use string';
  names.report(at, `'${name}' is sent as a file, so it must name one in a root`, help);
}

/** A list gives a part for each item, and anything nested is one part of JSON. */
function valueParts(name: string, value: ArgValue, type?: string): Part[] {
  const items = itemsOf(value);
  const isNested = items.some((item) => typeof item === "object" && item !== null);
  if (isNested || sendsJson({ content_type: type ?? "" })) {
    return [{ name, type: type ?? JSON_TYPE, text: JSON.stringify(value) }];
  }
  return (items.length > 0 ? items : [""]).map((item) => ({ name, type, text: plainText(item) }));
}

function compilePart(
  name: string,
  node: unknown,
  names: RequestNames,
): (given: RequestValues) => Part[] {
  const at = ["http", "multipart", name];
  if (typeof node === "object") {
    const json = compileJsonValue(node, at, names);
    return (given) => itemsOf(json(given)).map((text) => ({ name, type: JSON_TYPE, text }));
  }
  const parts = compileTableValue(String(node), at, names);
  const arg = names.args.get(lonePlaceholder(parts) ?? "");
  const type = encodingIn("multipart form", arg?.name, names)?.content_type;
  const isFile = arg !== undefined && isPathType(arg.type);
  if (isFile) checkFile(arg, at, names);
  return (given) => {
    if (allAbsent(parts, given)) return [];
    if (!arg) return [{ name, text: fillText(parts, given, "the form") }];
    const value = argValue(arg.name, given) as ArgValue;
    if (!isFile || value === null) return valueParts(name, value, type);
    return itemsOf(value).map((file) => ({ name, type, file: String(file) }));
  };
}

export function compileMultipart(table: object | string, names: RequestNames): BodyTemplate {
  if (typeof table === "string") {
    const whole = compileWhole(table, ["http", "multipart"], names);
    return { build: (given) => ({ parts: whole(given, valueParts) }) };
  }
  const fields = Object.entries(table).map(([name, node]) => compilePart(name, node, names));
  return { build: (given) => ({ parts: fields.flatMap((field) => field(given)) }) };
}

export function compileBodyFile(text: string, names: RequestNames): BodyTemplate {
  const at = ["http", "body_file"];
  const parts = compileTableValue(text, at, names);
  const arg = names.args.get(lonePlaceholder(parts) ?? "");
  if (arg && !arg.definition.list) checkFile(arg, at, names);
  else names.report(at, "http.body_file must be one path argument", 'write body_file = "{file}"');
  return {
    contentType: "application/octet-stream",
    build: (given) =>
      allAbsent(parts, given) ? undefined : { file: fillText(parts, given, "the body") },
  };
}
