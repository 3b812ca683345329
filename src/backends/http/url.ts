/** `http.url` and `[http.query]`. The origin is literal, so no value can change the host. */
import { itemsOf } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import { type Host, parseHost } from "../../core/net/host.ts";
import { refuseIfAlwaysBlocked, refuseIfInternal } from "../../core/net/policy.ts";
import { refusal } from "../../core/problems.ts";
import { Rejection } from "../../core/rejection.ts";
import {
  lonePlaceholder,
  type Parts,
  placeholderNames,
  splitPlaceholders,
} from "../../core/template/placeholders.ts";
import type { HttpSection } from "./keys.ts";
import {
  allAbsent,
  argValue,
  checkParts,
  compileTableValue,
  fillText,
  type RequestNames,
  type RequestValues,
} from "./request_parts.ts";

export interface UrlTemplate {
  readonly origin: string;
  readonly segments: readonly Parts[];
  readonly pairs: readonly Parts[];
  readonly query: readonly (readonly [key: string, value: Parts])[];
}

const URL_PARTS = /^([^/?#]*(?:\/\/[^/?#]*)?)([^?#]*)(?:\?([^#]*))?/;
const DOT_SEGMENT = /(?:^|[/\\])(?:\.|%2e){1,2}(?:[/\\]|$)/i;

/** Holds a URL's literal origin to host policy. Throws a `Rejection`. */
export function checkOrigin(origin: string, mustBePublic: boolean): void {
  if (placeholderNames(splitPlaceholders(origin)).length > 0) {
    throw new Rejection("may not interpolate into the scheme or host", {
      help: "write the scheme, host and port out, and start the path with /",
    });
  }
  if (origin.includes("@")) {
    throw new Rejection("must not contain userinfo", { help: "send credentials in a header" });
  }
  let hostname: string;
  try {
    if (!/^https?:\/\/[^\s\\]+$/i.test(origin)) throw new TypeError();
    // The parser that will dial it, so that every spelling of an address is seen for what it is.
    hostname = new URL(origin).hostname.replace(/^\[|\]$|\.$/g, "");
  } catch {
    throw new Rejection("must be an absolute http or https URL", {
      help: "start it with https://",
    });
  }
  const host: Host = parseHost(hostname) ?? { kind: "name", text: hostname, name: hostname };
  refuseIfAlwaysBlocked(host);
  if (mustBePublic) refuseIfInternal(host, []);
}

/** The scheme, host and port, as they were written. */
export function originOf(url: string): string {
  return URL_PARTS.exec(url)![1]!;
}

export function compileUrl(http: HttpSection, names: RequestNames): UrlTemplate {
  const at = ["http", "url"];
  const [, origin = "", path = "", query = ""] = URL_PARTS.exec(http.url)!;
  try {
    checkOrigin(origin, [...names.args.values()].some((arg) => arg.definition.block_internal));
  } catch (thrown) {
    if (!(thrown instanceof Rejection)) throw thrown;
    const help = /block_internal/.test(thrown.message)
      ? "a manifest with a block_internal argument must call a public host"
      : thrown.help;
    names.report(at, `http.url${thrown.forbidden ? ":" : ""} ${thrown.message}`, help);
  }
  const compile = (text: string): Parts => checkParts(splitPlaceholders(text), at, names);
  return {
    origin,
    segments: path.split("/").slice(1).map(compile),
    pairs: query.split("&").filter(Boolean).map(compile),
    query: Object.entries(http.query ?? {}).map(([key, value]) => [
      percentEncode(key),
      compileTableValue(String(value), ["http", "query", key], names),
    ]),
  };
}

/** Leaves only the unreserved characters as they are. */
function percentEncode(text: string): string {
  return encodeURIComponent(text)
    .replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** A secret goes into `url` unencoded, where the URL parser would cut or change it at these. */
export function unencoded(secret: string): string {
  if (!/[#\\\t\r\n]/.test(secret)) return secret;
  const fix = "percent-encode it, or send it in [http.query] or a header";
  const message = `a secret in a URL holds '#', a backslash, a tab or a line end; ${fix}`;
  throw new ToolCladError("invalid_config", message);
}

function fillSegment(parts: Parts, given: RequestValues): string {
  const segment = fillText(parts, given, "the URL's path", percentEncode, unencoded);
  const arg = placeholderNames(parts).find((name) => given.args.has(name));
  if (arg === undefined) return segment;
  // Some servers decode %2F before they resolve dots, so the decoded form counts too.
  if (segment === "" || DOT_SEGMENT.test(fillText(parts, given, "the URL's path"))) {
    throw refusal("invalid_arguments", [{
      key: arg,
      message: `argument '${arg}' would climb or shorten the URL's path`,
      help: "a path segment must not be empty, '.' or '..'",
    }]);
  }
  return segment;
}

export function buildUrl(
  { origin, segments, pairs, query }: UrlTemplate,
  given: RequestValues,
): string {
  const present = (parts: Parts): boolean => !allAbsent(parts, given);
  const written = pairs.filter(present).map((parts) =>
    fillText(parts, given, "the query", percentEncode, unencoded)
  );
  for (const [key, parts] of query) {
    if (!present(parts)) continue;
    const value = argValue(lonePlaceholder(parts) ?? "", given) ??
      fillText(parts, given, "the query");
    for (const item of itemsOf(value)) written.push(`${key}=${percentEncode(String(item))}`);
  }
  const path = segments.map((parts) => `/${fillSegment(parts, given)}`).join("");
  return `${origin}${path}${written.length > 0 ? `?${written.join("&")}` : ""}`;
}
