/** Lists and objects in a URL, a header or a form, in the styles that OpenAPI names. */
import type { ArgValue } from "../../core/args/spec.ts";
import { isTable } from "../../core/data.ts";
import { Rejection } from "../../core/rejection.ts";
import { jsonEscape, quoted } from "../../core/text.ts";
import type { Encoding } from "./keys.ts";

export type Pair = readonly [key: string, encodedValue: string];

export const JSON_TYPE = "application/json";
export const FORM_TYPE = "application/x-www-form-urlencoded";
export const JSON_MEDIA = /^application\/(?:[\w.+-]+\+)?json\s*(?:;|$)/i;

const DELIMITERS: Readonly<Record<string, string>> = {
  spaceDelimited: " ",
  pipeDelimited: "|",
  tabDelimited: "\t",
};

/** Leaves only the unreserved characters as they are. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text)
    .replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** `&`, `#`, `+` and `%` stay encoded: each would end the value, or be read as something else. */
function keepingReserved(text: string): string {
  return text.replace(/[^:/?[\]@!$()*,;=]+/g, percentEncode);
}

const isPlain = (value: ArgValue): boolean => value === null || typeof value !== "object";

export function sendsJson({ content_type = "" }: Encoding): boolean {
  return JSON_MEDIA.test(content_type);
}

/** Outside JSON, null can only be the empty text. */
export function plainText(value: ArgValue): string {
  if (isPlain(value)) return String(value ?? "");
  throw new Rejection("is nested too deeply for the style in which it is sent", {
    help: "give a list of plain values, or an object of them",
  });
}

/** Each item by itself, or each member as its key and value. */
function membersOf(value: ArgValue): string[][] {
  if (Array.isArray(value)) return value.map((item) => [plainText(item)]);
  if (!isTable(value)) return [[plainText(value)]];
  return Object.entries(value).map(([key, inner]) => [key, plainText(inner as ArgValue)]);
}

/** For a mark that the far side cannot tell from the separator, even if it is encoded. */
function without(marks: string, text: string): string {
  const found = [...marks].find((mark) => text.includes(mark));
  if (found === undefined) return text;
  throw new Rejection(`holds ${JSON.stringify(found)}, which separates its parts when it is sent`);
}

/** Servers read brackets in a key as nesting, which no policy or guard would have seen. */
export function callersKey(key: string): string {
  if (key !== "" && !/[[\]]/.test(key)) return key;
  throw new Rejection(
    `has the key ${quoted(key)}, but a key that is sent so must not be empty or hold brackets`,
    {
      help: "give nested values as nested objects",
    },
  );
}

function deepPairs(key: string, value: ArgValue, encode: (text: string) => string): Pair[] {
  if (isPlain(value)) return [[key, encode(plainText(value))]];
  const members = Object.entries(value as object);
  if (members.length === 0) return [[key, ""]];
  return members.flatMap(([name, inner]) =>
    deepPairs(`${key}[${callersKey(name)}]`, inner, encode)
  );
}

/** A value in a query or a form. With no style, a plain list repeats its key, and the rest nest. */
export function pairsOf(key: string, value: ArgValue, encoding: Encoding): Pair[] {
  const encode = encoding.allow_reserved ? keepingReserved : percentEncode;
  const isJson = sendsJson(encoding) || (encoding.style === "json" && !isPlain(value));
  if (isJson) return [[key, encode(JSON.stringify(value))]];
  const isFlatList = Array.isArray(value) && value.every(isPlain);
  const { style = isFlatList ? "form" : "deepObject", explode = style === "form" } = encoding;
  if (style === "deepObject" || isPlain(value)) return deepPairs(key, value, encode);
  const members = membersOf(value);
  if (explode && members.length > 0) {
    return members.map((
      member,
    ) => [member.length > 1 ? callersKey(member[0]!) : key, encode(member.at(-1)!)]);
  }
  const delimiter = DELIMITERS[style];
  const texts = members.flat();
  if (delimiter) {
    return [[
      key,
      encode(texts.map((text) => without(delimiter, text)).join(delimiter)),
    ]];
  }
  return [[key, texts.map((text) => encode(text).replaceAll(",", "%2C")).join(",")]];
}

/** A value in a URL's path. */
export function inPath(name: string, value: ArgValue, encoding: Encoding): string {
  if (sendsJson(encoding)) return percentEncode(JSON.stringify(value));
  const { style = "simple", explode = false } = encoding;
  const isDotted = style === "label" && explode && !isPlain(value);
  const members = membersOf(value)
    .map((member) => member.map((text) => percentEncode(isDotted ? without(".", text) : text)));
  const written = explode ? members.map((member) => member.join("=")) : [members.flat().join(",")];
  if (style === "label") return `.${written.join(".")}`;
  if (style !== "matrix") return written.join(",");
  const lead = explode && isTable(value) ? ";" : `;${percentEncode(encoding.name ?? name)}=`;
  return written.map((text) => lead + text).join("");
}

/** A value in a header, where nothing is percent-encoded. */
export function inHeader(value: ArgValue, encoding: Encoding): string {
  if (sendsJson(encoding)) return JSON.stringify(value).replace(/[^ -~]/g, jsonEscape);
  if (isPlain(value)) return plainText(value);
  const link = encoding.explode ? "=" : ",";
  return membersOf(value).map((member) =>
    member.map((text, index) => without(index < member.length - 1 ? `,${link}` : ",", text))
      .join(link)
  ).join(",");
}
