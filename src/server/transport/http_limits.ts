import type { ConnectionLimits } from "../../platform/http_server_connections.ts";
import { readProc } from "../../process/proc.ts";

const MOST_CONNECTIONS = 4096;

/** Connections get at most half of the descriptors, so that tools and the ledger have the rest. */
export function connectionLimits(tls: boolean): ConnectionLimits {
  const descriptors = /^Max open files +(\d+)/m.exec(readProc("self/limits") ?? "")?.[1];
  // With TLS, one connection can take three.
  const each = tls ? 3 : 1;
  return {
    most: Math.min(MOST_CONNECTIONS, Math.floor(Number(descriptors ?? Infinity) / 2 / each)),
    headersMs: 10_000,
    // Longer than the minute for which proxies keep a connection, so that they close it first.
    idleMs: 65_000,
  };
}
