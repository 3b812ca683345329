import { ToolCladError } from "../core/errors.ts";

export type Env = (name: string) => string | undefined;

/** A variable that may be spelled in either case. Upper case wins, as in Deno's own client. */
export function proxyVariable(env: Env, name: string): { name: string; value: string } | undefined {
  for (const spelling of [name, name.toLowerCase()]) {
    const value = env(spelling)?.trim();
    if (value) return { name: spelling, value };
  }
  return undefined;
}

function normalHost(text: string): string | undefined {
  const host = text.includes(":") && !text.startsWith("[") ? `[${text}]` : text;
  return URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : undefined;
}

/** The bits of an address as a URL spells it, or nothing for a name. */
function bitsOf(host: string): string | undefined {
  const bits = (parts: string[], radix: number, width: number): string =>
    parts.map((part) => parseInt(part, radix).toString(2).padStart(width, "0")).join("");
  if (/^\d+(\.\d+){3}$/.test(host)) return bits(host.split("."), 10, 8);
  if (!host.startsWith("[")) return undefined;
  const [head = "", tail = ""] = host.slice(1, -1).split("::")
    .map((half) => bits(half.split(":").filter(Boolean), 16, 16));
  return head.padEnd(128 - tail.length, "0") + tail;
}

function covers(rule: string, host: string): boolean {
  if (rule === "*") return true;
  const address = bitsOf(host);
  if (address === undefined) return `.${host}`.endsWith(`.${rule.replace(/^\./, "")}`);
  const [, base = "", prefix] = /^([\da-f.:]+)(?:\/(\d+))?$/.exec(rule) ?? [];
  const network = bitsOf(normalHost(base) ?? "");
  const length = Number(prefix ?? address.length);
  return network?.length === address.length && address.startsWith(network.slice(0, length));
}

/** Whether `NO_PROXY` exempts a host name or an address. */
export function goesDirect(host: string, env: Env): boolean {
  const rules = proxyVariable(env, "NO_PROXY")?.value.toLowerCase().match(/[^,\s]+/g) ?? [];
  return rules.some((rule) => covers(rule, normalHost(host) ?? host));
}

/** The proxy that the environment names for a URL, if any. */
export function proxyFor(url: URL, env: Env): URL | undefined {
  const named = proxyVariable(env, url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY") ??
    proxyVariable(env, "ALL_PROXY");
  if (!named) return undefined;
  if (goesDirect(url.hostname, env)) return undefined;
  const text = named.value.includes("://") ? named.value : `http://${named.value}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  // The value is left out since it may hold a password.
  throw new ToolCladError("invalid_config", `${named.name} must be an http:// or https:// URL`);
}

/** The login in a proxy's URL, if any. Each runtime's client would read it in a way of its own. */
export function proxyLogin(proxy: URL): { username: string; password: string } | undefined {
  const decode = (text: string): string => {
    try {
      return decodeURIComponent(text);
    } catch {
      return text;
    }
  };
  const { username, password } = proxy;
  if (!username && !password) return undefined;
  return { username: decode(username), password: decode(password) };
}
