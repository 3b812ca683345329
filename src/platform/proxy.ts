import { percentDecoded } from "../core/encoding.ts";
import { ToolCladError } from "../core/errors.ts";
import { unbracketed } from "../core/net/host.ts";
import { contains, parseAddress, parseCidr } from "../core/net/range.ts";

export type Env = (name: string) => string | undefined;

/** A variable that may be spelled in either case. Upper case wins, as in Deno's own client. */
export function proxyVariable(env: Env, name: string): { name: string; value: string } | undefined {
  for (const spelling of [name, name.toLowerCase()]) {
    const value = env(spelling)?.trim();
    if (value) return { name: spelling, value };
  }
  return undefined;
}

/** In a rule a prefix length may follow them, as in `[fd00::]/8`. */
const BRACKETS = /^\[([^\]]*)\]/;

/** A rule is `*`, a domain with or without `.` or `*.` before it, an address or a range. */
function covers(rule: string, host: string): boolean {
  if (rule === "*") return true;
  const address = parseAddress(host);
  if (!address) return `.${host}`.endsWith(`.${rule.replace(/^\*?\./, "")}`);
  const range = parseCidr(rule) ?? parseAddress(rule);
  return range !== undefined && contains(range, address);
}

/** Whether `NO_PROXY` exempts a host name or an address. A rule with a port covers only that. */
export function goesDirect(host: string, env: Env, port?: number): boolean {
  const rules = proxyVariable(env, "NO_PROXY")?.value.toLowerCase().match(/[^,\s]+/g) ?? [];
  return rules.some((text) => {
    const [, rule = text, only] = /^(\[.*\]|[^:]*):(\d+)$/.exec(text) ?? [];
    return (only === undefined || Number(only) === port) &&
      covers(rule.replace(BRACKETS, "$1"), unbracketed(host.toLowerCase()));
  });
}

/** The port of an http or https URL. */
export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === "https:" ? 443 : 80));
}

/** The proxy that the environment names for a URL, if any. */
export function proxyFor(url: URL, env: Env): URL | undefined {
  const named = proxyVariable(env, url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY") ??
    proxyVariable(env, "ALL_PROXY");
  if (!named) return undefined;
  if (goesDirect(url.hostname, env, portOf(url))) return undefined;
  const text = named.value.includes("://") ? named.value : `http://${named.value}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  // The value is left out since it may hold a password.
  throw new ToolCladError("invalid_config", `${named.name} must be an http:// or https:// URL`);
}

/** The login in a proxy's URL, if any. Each runtime's client would read it in a way of its own. */
export function proxyLogin(proxy: URL): { username: string; password: string } | undefined {
  const { username, password } = proxy;
  if (!username && !password) return undefined;
  return { username: percentDecoded(username), password: percentDecoded(password) };
}
