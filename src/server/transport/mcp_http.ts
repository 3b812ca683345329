/** Streamable HTTP for a caller who is already known, on both generations of the protocol. */
import type { Caller } from "../auth/caller.ts";
import type { Log } from "../log.ts";
import { createMcpHandler, isLegacyRequest } from "../sdk.ts";
import type { Service } from "../service.ts";
import { BodyReader } from "./http_body.ts";
import { badRequest, httpError } from "./http_error.ts";
import { HttpSessions } from "./http_sessions.ts";
import { authInfoOf, createServer, type Endpoint } from "./protocol.ts";

const METHODS = ["GET", "POST", "DELETE"];

export interface McpEndpoint extends Endpoint {
  handle(request: Request, caller: Caller): Promise<Response>;
}

export function openMcp(service: Service, maxRequestBytes: number, log: Log): McpEndpoint {
  const bodies = new BodyReader(maxRequestBytes);
  const sessions = new HttpSessions(service);
  const modern = createMcpHandler(
    ({ authInfo }) => createServer(service, authInfo!.clientId, "modern"),
    // A client cancels by hanging up, and every runtime reports that for a stream.
    { legacy: "reject", responseMode: "sse" },
  );
  return {
    async handle(request, caller) {
      const { url, method, headers } = request;
      if (!METHODS.includes(method)) {
        return badRequest(log, 405, "this method is not allowed", { allow: METHODS.join(", ") });
      }
      // Without the original's signal, which some runtimes also fire when a reply is complete.
      const bare = new Request(url, { method, headers });
      const body = method === "POST"
        ? await bodies.read(request, caller.name)
        : { json: undefined };
      if ("refusal" in body) return badRequest(log, ...body.refusal);
      if (service.stopping) return httpError(503, "the server is stopping");
      const options = { parsedBody: body.json, authInfo: authInfoOf(caller) };
      return await isLegacyRequest(bare, body.json)
        ? sessions.handle(bare, options)
        : modern.fetch(bare, options);
    },
    announce() {
      modern.notify.toolsChanged();
      sessions.announce();
    },
    async close() {
      await Promise.all([modern.close(), sessions.close()]);
    },
  };
}
