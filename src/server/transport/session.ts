/** One session of the 2025 revisions, as this process has it. */
import { newHandle } from "../../state/handles.ts";
import {
  INVALID_REQUEST,
  type JSONRPCMessage,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "../sdk.ts";
import type { Service } from "../service.ts";
import { createServer } from "./protocol.ts";

export interface Session {
  readonly id: string;
  readonly principal: string;
  readonly server: Server;
  readonly transport: WebStandardStreamableHTTPServerTransport;
}

export interface SessionEvents {
  /** The library waits for both before it answers the request. */
  opened(session: Session): void | Promise<void>;
  closed(session: Session): void | Promise<void>;
}

/** The id of the request that a message cancels, if it is such a message. */
export function cancelledIn(message: JSONRPCMessage): string | number | undefined {
  if (!("method" in message) || message.method !== "notifications/cancelled") return undefined;
  const id = message.params?.requestId;
  return typeof id === "string" || typeof id === "number" ? id : undefined;
}

/** A cancelled request is never answered, so the library would keep its stream for good. */
function releaseIfCancelled(transport: Session["transport"], message: JSONRPCMessage): void {
  const id = cancelledIn(message);
  if (id === undefined) return;
  transport.closeSSEStream(id);
  transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message: "cancelled" } })
    .catch(() => {});
}

/** It is open once its transport has been given an `initialize` request. */
export async function newSession(
  service: Service,
  principal: string,
  events: SessionEvents,
  id = newHandle(),
): Promise<Session> {
  const server = createServer(service, principal, "legacy");
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: () => id,
    onsessioninitialized: () => events.opened(session),
    onsessionclosed: () => events.closed(session),
  });
  const session: Session = { id, principal, server, transport };
  transport.onmessage = (message) => releaseIfCancelled(transport, message);
  await server.connect(transport);
  return session;
}
