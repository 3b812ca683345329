/** Streamable HTTP at `/mcp`, behind checks of `Host`, `Origin`, the token and the size. */
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { listenHttp } from "../../platform/http_server.ts";
import { authority } from "./address.ts";
import { BodyReader } from "./http_body.ts";
import { httpError } from "./http_error.ts";
import { connectionLimits } from "./http_limits.ts";
import { HttpSessions } from "./http_sessions.ts";
import { type Log, rarely } from "../log.ts";
import { createServer, type Endpoint } from "./protocol.ts";
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  originValidationResponse,
} from "../sdk.ts";
import type { Service } from "../service.ts";
import type { HttpSettings } from "../settings.ts";
import { Shares } from "../shares.ts";

const METHODS = ["GET", "POST", "DELETE"];
/** The rest of the connections are for callers who have yet to show a token. */
const KNOWN_CALLERS_PART = 7 / 8;

/** `onLost` is called if the server can no longer listen. */
export async function openHttp(
  service: Service,
  { hostname, port, allowedHosts, authenticate }: HttpSettings,
  maxRequestBytes: number,
  log: Log,
  onLost: (error: Error) => void,
): Promise<Endpoint> {
  const limits = connectionLimits();
  const requests = new Shares(Math.floor(limits.most * KNOWN_CALLERS_PART));
  const bodies = new BodyReader(maxRequestBytes);
  const hosts = [...localhostAllowedHostnames(), authority(hostname), ...allowedHosts];
  const sessions = new HttpSessions(service);
  const modern = createMcpHandler(
    ({ authInfo }) => createServer(service, authInfo!.clientId, "modern"),
    // A client cancels by hanging up, and every runtime reports that for a stream.
    { legacy: "reject", responseMode: "sse" },
  );

  function refuse(...[status, message, headers]: Parameters<typeof httpError>): Response {
    log.warn("bad_request", { status, message });
    return httpError(status, message, headers);
  }

  async function serveMcp(request: Request, keep: () => Promise<void>): Promise<Response> {
    if (hostHeaderValidationResponse(request, hosts) ?? originValidationResponse(request, hosts)) {
      return refuse(
        403,
        "this Host or Origin is not allowed: the operator adds one with --allow-host",
      );
    }
    const principal = authenticate(request.headers.get("authorization"));
    if (principal === undefined) {
      return refuse(401, "a valid bearer token is required", { "www-authenticate": "Bearer" });
    }
    const { url, method } = request;
    if (!METHODS.includes(method)) {
      return refuse(405, "this method is not allowed", { allow: METHODS.join(", ") });
    }
    if (!requests.take(principal, 1)) {
      const message = "you have too many requests open: try again when one has ended";
      return refuse(429, message, { "retry-after": "1" });
    }
    keep().then(() => requests.give(principal, 1));
    // Without the original's signal, which some runtimes also fire when a reply is complete.
    const bare = new Request(url, { method, headers: request.headers });
    const body = method === "POST" ? await bodies.read(request, principal) : { json: undefined };
    if ("refusal" in body) return refuse(...body.refusal);
    const parsedBody = body.json;
    if (service.stopping) return httpError(503, "the server is stopping");
    if (await isLegacyRequest(bare, parsedBody)) {
      return sessions.handle(bare, parsedBody, principal);
    }
    return modern.fetch(bare, {
      parsedBody,
      authInfo: { clientId: principal, token: "", scopes: [] },
    });
  }

  async function route(request: Request, keep: () => Promise<void>): Promise<Response> {
    try {
      // Cut by hand: the URL of a request with a malformed Host does not parse.
      const path = /^\w+:\/\/[^/]*([^?]*)/.exec(request.url)?.[1];
      if (path === "/mcp" || path === "/mcp/") return await serveMcp(request, keep);
      if (path !== "/healthz") return httpError(404, "not found: MCP is served at /mcp");
      const status = service.stopping ? "stopping" : "ok";
      return Response.json({ status }, { status: service.stopping ? 503 : 200 });
    } catch (thrown) {
      log.error("internal_error", { message: messageOf(thrown) });
      return httpError(500, "the server failed while handling this request");
    }
  }

  const [warnFull, warnFailed] = [rarely(log.warn), rarely(log.warn)];
  const listener = await listenHttp({ hostname, port }, {
    limits,
    handler: route,
    onFull: () => warnFull("connections_full", { limit: limits.most }),
    onAcceptFailed: (message) => warnFailed("accept_failed", { message }),
    onLost: (reason) => onLost(new ToolCladError("io_error", `can no longer listen: ${reason}`)),
  }).catch((thrown) => {
    throw new ToolCladError("io_error", `cannot listen: ${messageOf(thrown)}`);
  });
  return {
    url: `http://${authority(hostname)}:${listener.port}/mcp`,
    announce() {
      modern.notify.toolsChanged();
      sessions.announce();
    },
    async close() {
      await Promise.all([modern.close(), sessions.close()]);
      await listener.close();
    },
  };
}
