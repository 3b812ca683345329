/** The one body of a request, of whichever kind. */
import { isFreeText } from "../../core/args/types.ts";
import {
  fill,
  lonePlaceholder,
  type Parts,
  placeholderNames,
  splitPlaceholders,
} from "../../core/template/placeholders.ts";
import type { Findings } from "../../core/toml/findings.ts";
import { compilePairs } from "./form.ts";
import { type BodyTemplate, compileJsonBody, compileJsonTemplate, inString } from "./json_body.ts";
import type { HttpSection } from "./keys.ts";
import { compileBodyFile, compileMultipart } from "./multipart.ts";
import { checkParts, fillText, type RequestNames } from "./request_parts.ts";
import { FORM_TYPE, JSON_MEDIA, percentEncode } from "./styles.ts";

const AT = ["http", "body_template"];
const XML_MEDIA = /^(?:application|text)\/(?:[\w.+-]+\+)?xml\s*(?:;|$)|^text\/html/;

function xmlEscape(text: string): string {
  return text.replace(/[&<>"'\t\r\n]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** How a value is written into a body of this type, if that is known. */
function encoderFor(type: string, parts: Parts): ((text: string) => string) | undefined {
  if (type.startsWith(FORM_TYPE)) return percentEncode;
  if (type === "" || JSON_MEDIA.test(type)) return undefined;
  // A value that is the whole body has no structure around it to change.
  if (lonePlaceholder(parts) !== undefined || type.startsWith("text/plain")) return String;
  return XML_MEDIA.test(type) ? xmlEscape : undefined;
}

/** Some servers take JSON as plain text, but most plain text in brackets is only that. */
function mayBeJson(type: string, parts: Parts): boolean {
  if (!type.startsWith("text/plain")) return !type.startsWith(FORM_TYPE);
  try {
    return JSON.parse(fill(parts, () => "1")) !== undefined;
  } catch {
    return false;
  }
}

function compileTemplate(template: string, type: string, names: RequestNames): BodyTemplate {
  // A template that opens with {{ doubles all its braces; JSON itself never opens so.
  const parts = splitPlaceholders(template, { json: !/^\s*(?:\[\s*)?\{\{/.test(template) });
  const [start] = parts;
  const isJson = typeof start === "string"
    ? /^\s*["[{]/.test(start) && mayBeJson(type, parts)
    : names.args.get(lonePlaceholder(parts) ?? "")?.type === "json";
  if (isJson) return compileJsonTemplate(parts, names);
  checkParts(parts, AT, names);
  const encode = encoderFor(type, parts);
  if (encode) return { build: (given) => fillText(parts, given, "the body", encode, encode) };
  for (const name of placeholderNames(parts)) {
    const arg = names.args.get(name);
    if (!arg || !(isFreeText(arg) || arg.definition.allow_query)) continue;
    names.report(
      AT,
      `'{${name}}' may hold any punctuation, so it cannot stand in a body that is not JSON`,
      "use [http.json] or [http.form], set a Content-Type of a form, XML or plain text, " +
        "or use the type string",
    );
  }
  return { build: (given) => fillText(parts, given, "the body", inString) };
}

function compileKind(http: HttpSection, type: string, names: RequestNames): BodyTemplate {
  if (http.json !== undefined) return compileJsonBody(http.json, names);
  if (http.body_file !== undefined) return compileBodyFile(http.body_file, names);
  if (http.multipart !== undefined) return compileMultipart(http.multipart, names);
  if (http.form === undefined) return compileTemplate(http.body_template!, type, names);
  const pairs = compilePairs(http.form, ["http", "form"], names);
  return { contentType: FORM_TYPE, build: (given) => pairs(given).join("&") };
}

export function compileBody(
  http: HttpSection,
  names: RequestNames,
  { error, warn }: Findings,
): BodyTemplate | undefined {
  const [key, other] = (["json", "form", "multipart", "body_file", "body_template"] as const)
    .filter((name) => http[name] !== undefined);
  if (key === undefined) return undefined;
  if (other) {
    const [first, second] = [key, other].map((k) => k.includes("_") ? k : `[http.${k}]`);
    error(["http", key], `${first} and ${second} both give a body`, "keep one of them");
  }
  const [header, type = ""] =
    Object.entries(http.headers ?? {}).find(([name]) => name.toLowerCase() === "content-type") ??
      [];
  if (header && key === "multipart") {
    const message = "a multipart form sets its own Content-Type, with a boundary";
    error(["http", "headers", header], message, "remove the header");
  }
  const body = compileKind(http, type.trim().toLowerCase(), names);
  const method = http.method.toUpperCase();
  if (method !== "GET" && method !== "HEAD") return body;
  const report = key === "body_template" ? warn : error;
  report(["http", key], `a ${method} request has no body`, 'set method = "POST"');
  return undefined;
}
