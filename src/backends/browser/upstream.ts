/** Reaching an approved address, directly or through the proxy that the environment names. */
import { utf8 } from "../../core/encoding.ts";
import { ToolCladError } from "../../core/errors.ts";
import { bracketed } from "../../core/net/host.ts";
import { canonicalHost } from "./spec.ts";
import { quoted } from "../../core/text.ts";
import { platform } from "../../platform/mod.ts";
import { goesDirect, proxyVariable } from "../../platform/proxy.ts";
import { type Connection, connectTo } from "../../platform/tcp.ts";

const PROXY_VARIABLES = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];
const MAX_REPLY_BYTES = 16384;

export interface Upstream {
  readonly host: string;
  readonly port: number;
  /** `user:password`, in base64. */
  readonly credentials: string | undefined;
}

export interface Destination {
  readonly host: string;
  readonly port: number;
  /** The approved address of `host`. */
  readonly address: string;
}

/** `host:port`, with an IPv6 address in brackets. */
export function authority(host: string, port: number): string {
  return `${bracketed(host)}:${port}`;
}

/** The environment's proxy, if it names one. Refuses one that cannot be used. */
export function findUpstream(): Upstream | undefined {
  const named = PROXY_VARIABLES.map((name) => proxyVariable(platform.env, name)).find(Boolean);
  // Only the rule * covers this host, and then the proxy is never used.
  if (!named || goesDirect("*", platform.env)) return undefined;
  const { name, value } = named;
  const text = value.includes("://") ? value : `http://${value}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const host = url && canonicalHost(url.hostname);
  if (url?.protocol !== "http:" || host === undefined) {
    // The value is not shown: it may hold a password.
    throw new ToolCladError(
      "guard_unavailable",
      `the browser cannot use the proxy in ${name.toUpperCase()}: it must be http://HOST:PORT`,
    );
  }
  const login = `${url.username}:${url.password}`
    .replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const credentials = login === ":" ? undefined : btoa(login);
  return { host, port: Number(url.port || 80), credentials };
}

function isExempt({ host, address, port }: Destination): boolean {
  return [host, address].some((name) => goesDirect(name, platform.env, port));
}

async function readStatusLine(connection: Connection): Promise<string> {
  let reply = "";
  while (!reply.endsWith("\r\n\r\n") && reply.length < MAX_REPLY_BYTES) {
    reply += String.fromCharCode(...await connection.read(1));
  }
  return reply.slice(0, reply.indexOf("\r"));
}

/** A proxy is given the address, never the name, so that it cannot resolve it differently. */
export async function dial(
  destination: Destination,
  upstream: Upstream | undefined,
  signal: AbortSignal,
): Promise<Connection> {
  const { address, port } = destination;
  if (!upstream || isExempt(destination)) return await connectTo(address, port, signal);
  const connection = await connectTo(upstream.host, upstream.port, signal).catch((thrown) => {
    throw new Error(`cannot reach the upstream proxy: ${thrown.message}`);
  });
  const giveUp = (): void => connection.destroy();
  signal.addEventListener("abort", giveUp);
  const target = authority(address, port);
  const lines = [`CONNECT ${target} HTTP/1.1`, `Host: ${target}`];
  if (upstream.credentials) lines.push(`Proxy-Authorization: Basic ${upstream.credentials}`);
  connection.write(utf8(`${lines.join("\r\n")}\r\n\r\n`));
  const status = await readStatusLine(connection).catch(() => "no reply");
  signal.removeEventListener("abort", giveUp);
  if (/^HTTP\/1\.[01] 2\d\d/.test(status)) return connection;
  connection.destroy();
  throw new Error(`the upstream proxy refused CONNECT ${target}: ${quoted(status)}`);
}
