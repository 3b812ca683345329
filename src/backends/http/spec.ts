/** Compiles `[http]`. */
import type { DeclaredArg } from "../../core/args/spec.ts";
import { isFreeText } from "../../core/args/types.ts";
import type { Table } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import {
  lonePlaceholder,
  placeholderNames,
  splitPlaceholders,
} from "../../core/template/placeholders.ts";
import { quoted, suggestion } from "../../core/text.ts";
import type { Findings } from "../../core/toml/findings.ts";
import type { KeyPath, Report } from "../../core/toml/source.ts";
import type { Compiled } from "../backend.ts";
import { compileBody } from "./body.ts";
import type { BodyTemplate } from "./json_body.ts";
import type { HttpSection } from "./keys.ts";
import {
  checkParts,
  encodingIn,
  fillText,
  type RequestNames,
  type RequestValues,
  written,
} from "./request_parts.ts";
import { inHeader } from "./styles.ts";
import { compileUrl, type UrlTemplate } from "./url.ts";

type Header = readonly [name: string, build: (given: RequestValues) => string];

export interface RequestTemplate extends Compiled {
  readonly section: HttpSection;
  readonly method: string;
  readonly url: UrlTemplate;
  readonly headers: readonly Header[];
  readonly body: BodyTemplate | undefined;
  /** Every placeholder in it: arguments' names, and `_secret:name`. */
  readonly used: ReadonlySet<string>;
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
// The runtimes set, drop or reject these, each in its own way.
const MANAGED_HEADER =
  /^(?:host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;
const IDEMPOTENT = ["GET", "HEAD", "OPTIONS", "PUT", "DELETE"];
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

function compileHeader(name: string, value: string, names: RequestNames): Header {
  const at = ["http", "headers", name];
  checkHeaderName(name, at, names.report);
  if (!HEADER_VALUE.test(value)) {
    names.report(at, `the header ${name} must be printable ASCII on one line`, "encode the value");
  }
  const parts = splitPlaceholders(value);
  const place = `the header ${name}`;
  const lone = lonePlaceholder(parts);
  const encoding = encodingIn("header", lone, names);
  checkParts(parts, at, names, encoding !== undefined);
  if (encoding) {
    return [name, (given) => written(lone!, given, place, (each) => inHeader(each, encoding))];
  }
  for (const used of placeholderNames(parts)) {
    const arg = names.args.get(used);
    if (!arg || !isFreeText(arg)) continue;
    names.report(
      at,
      `the free text of '${used}' cannot stand in a header`,
      "use the type string",
    );
  }
  return [name, (given) => fillText(parts, given, place)];
}

/** A request that may have arrived is sent again only if a second one does no harm. */
export function isIdempotent(method: string, headers: Table<string> = {}): boolean {
  return IDEMPOTENT.includes(method) ||
    Object.entries(headers).some(([name, key]) => /^idempotency-key$/i.test(name) && key.trim());
}

function checkRetries({ retries, headers }: HttpSection, method: string, report: Report): void {
  if (!retries || isIdempotent(method, headers)) return;
  const help = "remove retries, or send an Idempotency-Key header if the API honours one";
  report(
    ["http", "retries"],
    `a ${method} request is not idempotent, and is never sent twice`,
    help,
  );
}

function checkEncodings({ args, encodings, encoded }: RequestNames, findings: Findings): void {
  for (const [name, { content_type = "" }] of Object.entries(encodings)) {
    const at = ["http", "encoding", name];
    if (!args.has(name)) {
      const help = suggestion(name, args.keys()) ?? "an encoding is named after an argument";
      findings.error(at, `there is no argument ${quoted(name)} to encode`, help);
    } else if (!encoded.has(name)) {
      const help = `use "{${name}}" by itself in the path, the query, a header or a form`;
      findings.warn(at, `the encoding of '${name}' has no effect`, help);
    }
    if (!HEADER_VALUE.test(content_type)) {
      findings.error(at, "content_type must be printable ASCII on one line", "write a media type");
    }
  }
}

export function compileRequest(
  http: HttpSection,
  args: ReadonlyMap<string, DeclaredArg>,
  findings: Findings,
): RequestTemplate {
  const { encoding: encodings = {} } = http;
  const [used, encoded] = [new Set<string>(), new Set<string>()];
  const names = { args, encodings, used, encoded, report: findings.error };
  const method = http.method.toUpperCase();
  if (!/^[A-Z]+$/.test(method) || ["CONNECT", "TRACE", "TRACK"].includes(method)) {
    const help = "use GET, POST, PUT, PATCH, DELETE, HEAD or OPTIONS";
    findings.error(
      ["http", "method"],
      `${quoted(http.method)} is not a method that can be sent`,
      help,
    );
  }
  checkRetries(http, method, findings.error);
  for (const name of http.response_headers?.filter((name) => !TOKEN.test(name)) ?? []) {
    const message = `the header name ${quoted(name)} is not a valid token`;
    findings.error(["http", "response_headers"], message, "name each header by itself");
  }
  const body = compileBody(http, names, findings);
  const headers = Object.entries(http.headers ?? {}).map(([name, value]) =>
    compileHeader(name, value, names)
  );
  const url = compileUrl(http, names);
  checkEncodings(names, findings);
  return { section: http, method, url, headers, body, used };
}
