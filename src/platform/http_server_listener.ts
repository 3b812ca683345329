/** What each runtime's listener is given, and gives. */
import type { Connections } from "./http_server_connections.ts";

export interface HttpAddress {
  readonly hostname: string;
  readonly port: number;
  /** In PEM: the certificate with its chain, and its key. */
  readonly tls?: { readonly cert: string; readonly key: string } | undefined;
}

export interface Acceptor {
  readonly connections: Connections;
  /** A connection could not be taken, as when no descriptor is left. The listener goes on. */
  onAcceptFailed(reason: string): void;
  /** The listener is of no more use. */
  onLost(reason: string): void;
}

export interface Listening {
  readonly port: number;
  stop(): void;
}

/** Whether a failed `accept` means that the socket itself is gone, so that no retry can help. */
export function isListenerLost(thrown: unknown): boolean {
  const { name, code = "" } = thrown as { name?: string; code?: string };
  return name === "BadResource" || ["EBADF", "EINVAL", "ENOTSOCK"].includes(code);
}
