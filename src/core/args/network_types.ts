/** The types whose values name a network target. */
import { type Host, parseHost, requireHost } from "../net/host.ts";
import { DEFAULT_SCHEMES, urlHost } from "../net/url.ts";
import { Rejection } from "../rejection.ts";
import type { ArgType } from "./arg_type.ts";
import { checkHygiene } from "./hygiene.ts";

const CIDR_PATTERN =
  "^(?:\\d{1,3}(?:\\.\\d{1,3}){3}/\\d{1,2}|[0-9A-Fa-f]*:[0-9A-Fa-f:.]+/\\d{1,3})$";

/** What `allow_query` exempts: the brackets of an IPv6 host, and `&` after the `?`. */
function withoutQueryMarks(url: string): string {
  return url
    .replace(/^([^/]*\/\/)\[([\da-f:.]*)\]/i, "$1$2")
    .replace(/^([^?#]*\?)([^#]*)/, (_, start, query) => start + query.replaceAll("&", ""));
}

function literal(kind: Host["kind"], rule: string): (text: string) => Host {
  return (text) => {
    const host = parseHost(text);
    if (host?.kind !== kind) throw new Rejection(rule);
    return host;
  };
}

export const scopeTarget: ArgType = {
  parse(text, spec) {
    checkHygiene(text, spec);
    return text;
  },
  host: (text, { definition }) => requireHost(text, definition.allow_underscore),
  accepts: () => "an ASCII host name, an IP address or a CIDR range, without scheme, port or path",
  schema({ definition }) {
    const letters = `A-Za-z0-9${definition.allow_underscore ? "_" : ""}`;
    return { type: "string", maxLength: 253, pattern: `^[${letters}:][${letters}.:/-]*$` };
  },
};

export const url: ArgType = {
  parse(text, spec) {
    checkHygiene(text, spec, spec.definition.allow_query ? withoutQueryMarks : undefined);
    return text;
  },
  host: (text, { definition }) => urlHost(text, definition.schemes),
  accepts({ definition: { schemes = DEFAULT_SCHEMES, allow_query } }) {
    return `a URL that starts with ${
      schemes.map((scheme) => `${scheme}://`).join(" or ")
    }, without ` +
      `userinfo, with whitespace, quotes and ;|${
        allow_query ? "" : "&"
      }$\`(){}[]<>! percent-encoded`;
  },
  schema: () => ({ type: "string", format: "uri" }),
};

export const ipAddress: ArgType = {
  parse: (text) => text,
  host: literal("ip", "is not a canonical IP address"),
  accepts: () =>
    "an IPv4 address without leading zeros, or an IPv6 address without zone or brackets",
  schema: () => ({ type: "string", anyOf: [{ format: "ipv4" }, { format: "ipv6" }] }),
};

export const cidr: ArgType = {
  parse: (text) => text,
  host: literal("cidr", "is not valid CIDR notation"),
  accepts: () => "an IPv4 or IPv6 address and a prefix, such as 192.0.2.0/24",
  schema: () => ({ type: "string", pattern: CIDR_PATTERN }),
};
