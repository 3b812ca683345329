/** The 2025 revisions over HTTP. They need a session for prompts, cancellation and list changes. */
import { HandleStore, newHandle } from "../../state/handles.ts";
import { httpError } from "./http_error.ts";
import { createServer } from "./protocol.ts";
import {
  type AuthInfo,
  INVALID_REQUEST,
  isInitializeRequest,
  type JSONRPCMessage,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "../sdk.ts";
import type { Service } from "../service.ts";

interface Session {
  readonly server: Server;
  readonly transport: WebStandardStreamableHTTPServerTransport;
}

/** A cancelled request is never answered, so the library would keep its stream for good. */
function releaseIfCancelled(transport: Session["transport"], message: JSONRPCMessage): void {
  if (!("method" in message) || message.method !== "notifications/cancelled") return;
  const id = message.params?.requestId;
  if (typeof id !== "string" && typeof id !== "number") return;
  transport.closeSSEStream(id);
  transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message: "cancelled" } })
    .catch(() => {});
}

export class HttpSessions {
  readonly #sessions = new HandleStore<Session>({
    count: 1000,
    lifetimeMs: 24 * 60 * 60_000,
    onEvict: ({ server }) => void server.close().catch(() => {}),
  });
  readonly #service: Service;

  constructor(service: Service) {
    this.#service = service;
  }

  async handle(
    request: Request,
    options: { parsedBody: unknown; authInfo: AuthInfo },
  ): Promise<Response> {
    const { parsedBody, authInfo: { clientId: principal } } = options;
    const id = request.headers.get("mcp-session-id");
    if (id === null && !isInitializeRequest(parsedBody)) {
      return httpError(400, "send 'initialize' first, then its Mcp-Session-Id with each request");
    }
    const session = id === null ? await this.#open(principal) : this.#sessions.get(principal, id);
    if (!session) return httpError(404, "Session not found");
    return session.transport.handleRequest(request, options);
  }

  announce(): void {
    for (const { server } of this.#sessions.values()) server.sendToolListChanged().catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#sessions.values().map(({ server }) => server.close()));
  }

  async #open(principal: string): Promise<Session> {
    const server = createServer(this.#service, principal, "legacy");
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: newHandle,
      onsessioninitialized: (id) => void this.#sessions.put(principal, session, 0, id),
      onsessionclosed: (id) => this.#sessions.delete(id),
    });
    const session: Session = { server, transport };
    transport.onmessage = (message) => releaseIfCancelled(transport, message);
    await server.connect(transport);
    return session;
  }
}
