/** Compiles `[http]`. */
import type { DeclaredArg } from "../../core/args/spec.ts";
import { isFreeText } from "../../core/args/types.ts";
import { ToolCladError } from "../../core/errors.ts";
import {
  type Parts,
  placeholderNames,
  splitPlaceholders,
} from "../../core/template/placeholders.ts";
import { quoted } from "../../core/text.ts";
import type { Findings } from "../../core/toml/findings.ts";
import type { KeyPath, Report } from "../../core/toml/source.ts";
import type { Compiled } from "../backend.ts";
import { type BodyTemplate, compileBodyTemplate, compileJsonBody } from "./body.ts";
import type { HttpSection } from "./keys.ts";
import { checkParts, type RequestNames } from "./request_parts.ts";
import { compileUrl, type UrlTemplate } from "./url.ts";

export interface RequestTemplate extends Compiled {
  readonly section: HttpSection;
  readonly method: string;
  readonly url: UrlTemplate;
  readonly headers: readonly (readonly [name: string, value: Parts])[];
  readonly body: BodyTemplate | undefined;
  /** Every placeholder in it: arguments' names, and `_secret:name`. */
  readonly used: ReadonlySet<string>;
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
// The runtimes set, drop or reject these, each in its own way.
const MANAGED_HEADER =
  /^(?:host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;
const HEADER_VALUE = /^[\t -~]*$/;

export function checkHeaderName(name: string, at: KeyPath, report: Report): void {
  if (!TOKEN.test(name)) {
    report(at, `the header name ${quoted(name)} is not a valid token`, "use letters, digits and -");
  } else if (MANAGED_HEADER.test(name)) {
    report(at, `the header ${name} is set by the HTTP client`, "remove it");
  }
}

/** Refuses without showing the value, which may be a secret. */
export function checkHeaderValue(name: string, value: string): string {
  if (HEADER_VALUE.test(value)) return value;
  const message = `the value for the header ${name} must be printable ASCII on one line`;
  throw new ToolCladError(
    "invalid_arguments",
    `${message}; check the argument or secret that fills it`,
  );
}

function compileHeader(name: string, value: string, names: RequestNames): [string, Parts] {
  const at = ["http", "headers", name];
  checkHeaderName(name, at, names.report);
  if (!HEADER_VALUE.test(value)) {
    names.report(at, `the header ${name} must be printable ASCII on one line`, "encode the value");
  }
  const parts = checkParts(splitPlaceholders(value), at, names);
  for (const used of placeholderNames(parts)) {
    const arg = names.args.get(used);
    if (!arg || !isFreeText(arg)) continue;
    names.report(
      at,
      `the free text of '${used}' cannot stand in a header`,
      "use the type string",
    );
  }
  return [name, parts];
}

function compileBody(http: HttpSection, names: RequestNames): BodyTemplate | undefined {
  if (http.json && http.body_template !== undefined) {
    names.report(
      ["http", "json"],
      "[http.json] and body_template both give a body",
      "keep one of them",
    );
  }
  if (http.json) return compileJsonBody(http.json, names);
  return http.body_template === undefined
    ? undefined
    : compileBodyTemplate(http.body_template, names);
}

export function compileRequest(
  http: HttpSection,
  args: ReadonlyMap<string, DeclaredArg>,
  findings: Findings,
): RequestTemplate {
  const names = { args, used: new Set<string>(), report: findings.error };
  const method = http.method.toUpperCase();
  if (!/^[A-Z]+$/.test(method) || ["CONNECT", "TRACE", "TRACK"].includes(method)) {
    const help = "use GET, POST, PUT, PATCH, DELETE, HEAD or OPTIONS";
    findings.error(
      ["http", "method"],
      `${quoted(http.method)} is not a method that can be sent`,
      help,
    );
  }
  let body = compileBody(http, names);
  if (body && (method === "GET" || method === "HEAD")) {
    const report = http.json ? findings.error : findings.warn;
    report(
      ["http", http.json ? "json" : "body_template"],
      `a ${method} request has no body`,
      'set method = "POST"',
    );
    body = undefined;
  }
  const headers = Object.entries(http.headers ?? {}).map(([name, value]) =>
    compileHeader(name, value, names)
  );
  if (body?.isJson && !headers.some(([name]) => name.toLowerCase() === "content-type")) {
    headers.push(["Content-Type", ["application/json"]]);
  }
  return { section: http, method, url: compileUrl(http, names), headers, body, used: names.used };
}
