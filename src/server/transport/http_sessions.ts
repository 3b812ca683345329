/** The 2025 revisions over HTTP. They need a session for prompts, cancellation and list changes. */
import { ToolCladError } from "../../core/errors.ts";
import { HandleStore } from "../../state/handles.ts";
import { type AuthInfo, isInitializeRequest } from "../sdk.ts";
import type { Service } from "../service.ts";
import { httpError } from "./http_error.ts";
import { newSession, type Session } from "./session.ts";
import { SESSIONS_KEPT, SharedSessions } from "./shared_sessions.ts";

export class HttpSessions {
  readonly #sessions = new HandleStore<Session>({
    ...SESSIONS_KEPT,
    onEvict: ({ server }) => void server.close().catch(() => {}),
  });
  readonly #service: Service;
  readonly #shared: SharedSessions | undefined;

  constructor(service: Service) {
    const { fleet } = service.state;
    this.#service = service;
    this.#shared = fleet && new SharedSessions(service.state, fleet, {
      store: this.#sessions,
      open: (principal, id) => this.#open(principal, undefined, id),
    });
  }

  async handle(
    request: Request,
    options: { parsedBody: unknown; authInfo: AuthInfo },
  ): Promise<Response> {
    const { parsedBody, authInfo: { clientId: principal } } = options;
    const id = request.headers.get("mcp-session-id");
    if (id === null) {
      if (!isInitializeRequest(parsedBody)) {
        return httpError(400, "send 'initialize' first, then its Mcp-Session-Id with each request");
      }
      const announce = (session: Session) => this.#shared?.add(session, parsedBody.params);
      return (await this.#open(principal, announce)).transport.handleRequest(request, options);
    }
    try {
      const session =
        await (this.#shared?.find(principal, id) ?? this.#sessions.get(principal, id));
      if (!session) return httpError(404, "Session not found");
      return session.transport.handleRequest(request, options);
    } catch (thrown) {
      if (!(thrown instanceof ToolCladError)) throw thrown;
      return httpError(503, thrown.message, { "retry-after": "1" });
    }
  }

  announce(): void {
    for (const { server } of this.#sessions.values()) server.sendToolListChanged().catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#sessions.values().map(({ server }) => server.close()));
  }

  async #open(
    principal: string,
    onOpened: ((session: Session) => Promise<void> | undefined) | undefined,
    id?: string,
  ): Promise<Session> {
    const session = await newSession(this.#service, principal, {
      opened: (session) => {
        this.#sessions.put(principal, session, 0, session.id);
        return onOpened?.(session);
      },
      closed: (session) => {
        this.#sessions.delete(session.id);
        return this.#shared?.end(session);
      },
    }, id);
    this.#shared?.relayFor(session);
    return session;
  }
}
