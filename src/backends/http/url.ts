/** `http.url` and `[http.query]`. The origin is literal, so no value can change the host. */
import { ToolCladError } from "../../core/errors.ts";
import { type Host, parseHost } from "../../core/net/host.ts";
import { refuseIfAlwaysBlocked, refuseIfInternal } from "../../core/net/policy.ts";
import { refusal } from "../../core/problems.ts";
import { Rejection } from "../../core/rejection.ts";
import {
  type Parts,
  placeholderNames,
  splitPlaceholders,
} from "../../core/template/placeholders.ts";
import { compilePairs } from "./form.ts";
import type { Encoding, HttpSection } from "./keys.ts";
import {
  allAbsent,
  checkParts,
  encodingIn,
  fillText,
  type RequestNames,
  type RequestValues,
  written,
} from "./request_parts.ts";
import { inPath, percentEncode } from "./styles.ts";

export interface UrlTemplate {
  readonly origin: string;
  readonly segments: readonly Parts[];
  readonly pairs: readonly Parts[];
  /** Of the arguments in the path that have one. */
  readonly encodings: ReadonlyMap<string, Encoding>;
  query(given: RequestValues): string[];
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
  const encodings = new Map<string, Encoding>();
  const segments = path.split("/").slice(1).map((text) => splitPlaceholders(text));
  for (const name of segments.flatMap(placeholderNames)) {
    const encoding = encodingIn("path", name, names);
    if (encoding) encodings.set(name, encoding);
    checkParts([{ name }], at, names, encoding !== undefined);
  }
  const pairs = query.split("&").filter(Boolean);
  const fixed = [...new URLSearchParams(query).keys()];
  return {
    origin,
    segments,
    encodings,
    pairs: pairs.map((text) => checkParts(splitPlaceholders(text), at, names)),
    query: compilePairs(http.query ?? {}, ["http", "query"], names, fixed),
  };
}

/** A secret goes into `url` unencoded, where the URL parser would cut or change it at these. */
export function unencoded(secret: string): string {
  if (!/[#\\\t\r\n]/.test(secret)) return secret;
  const fix = "percent-encode it, or send it in [http.query] or a header";
  const message = `a secret in a URL holds '#', a backslash, a tab or a line end; ${fix}`;
  throw new ToolCladError("invalid_config", message);
}

function fillSegment(parts: Parts, given: RequestValues, { encodings }: UrlTemplate): string {
  const place = "the URL's path";
  const segment = parts.map((part) => {
    const encoding = typeof part === "object" && encodings.get(part.name);
    return encoding
      ? written(part.name, given, place, (value) => inPath(part.name, value, encoding))
      : fillText([part], given, place, percentEncode, unencoded);
  }).join("");
  const arg = placeholderNames(parts).find((name) => given.args.has(name));
  if (arg === undefined) return segment;
  // Some servers decode before they resolve dots, so the decoded form counts too.
  if (segment === "" || DOT_SEGMENT.test(segment.replace(/%(?:2F|5C|25)/gi, decodeURIComponent))) {
    throw refusal("invalid_arguments", [{
      key: arg,
      message: `argument '${arg}' would climb or shorten the URL's path`,
      help: "a path segment must not be empty, '.' or '..'",
    }]);
  }
  return segment;
}

export function buildUrl(url: UrlTemplate, given: RequestValues): string {
  const pairs = url.pairs.filter((parts) => !allAbsent(parts, given))
    .map((parts) => fillText(parts, given, "the query", percentEncode, unencoded))
    .concat(url.query(given));
  const path = url.segments.map((parts) => `/${fillSegment(parts, given, url)}`).join("");
  return `${url.origin}${path}${pairs.length > 0 ? `?${pairs.join("&")}` : ""}`;
}
