/** Joins the service to the protocol library, on both generations of the protocol. */
import type { Progress } from "../../backends/runner.ts";
import { VERSION } from "../../version.ts";
import type { Asking, Exchange } from "../exchange.ts";
import type { Caller } from "../auth/caller.ts";
import { ANSWER_WITHIN_MS, QUESTION_KEY } from "../jobs/elicit.ts";
import {
  type AuthInfo,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  INVALID_PARAMS,
  ProtocolError,
  Server,
  type ServerContext,
} from "../sdk.ts";
import type { Service } from "../service.ts";

/** `modern` is revision 2026-07-28, and `legacy` the ones before it. */
type Era = "legacy" | "modern";

function askingOf(server: Server, era: Era, { mcpReq }: ServerContext): Asking {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  const { elicitation } =
    (era === "modern"
      ? envelope?.[CLIENT_CAPABILITIES_META_KEY]
      : server.getClientCapabilities()) ?? {};
  // A client that names no mode has forms.
  if (!elicitation || elicitation.url && !elicitation.form) return { kind: "impossible" };
  if (era === "modern") return { kind: "retry" };
  return {
    kind: "request",
    ask: (params, signal) =>
      mcpReq.send({ method: "elicitation/create", params }, { signal, timeout: ANSWER_WITHIN_MS }),
  };
}

function progressSender({ mcpReq }: ServerContext): Exchange["sendProgress"] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  return (progress: Progress) => {
    // A notice for a client that has gone is not worth a word.
    mcpReq.notify({ method: "notifications/progress", params: { ...progress, progressToken } })
      .catch(() => {});
  };
}

/** Carries a caller through the protocol library, to the handler of each request. */
export function authInfoOf({ name, groups }: Caller): AuthInfo {
  return { clientId: name, token: "", scopes: [], extra: { groups } };
}

function groupsIn({ http }: ServerContext): Exchange["groups"] {
  return http?.authInfo?.extra?.groups as Exchange["groups"];
}

function traceOf({ mcpReq, http }: ServerContext, version: string | undefined): Exchange["trace"] {
  const header = (name: string): string | undefined => http?.req?.headers.get(name) ?? undefined;
  const inMeta = typeof mcpReq._meta?.traceparent === "string";
  const carried = (name: string): string | undefined => {
    const value = inMeta ? mcpReq._meta![name] : header(name);
    return typeof value === "string" ? value : undefined;
  };
  const attributes = {
    "jsonrpc.request.id": `${mcpReq.id}`,
    "mcp.protocol.version": version,
    "mcp.session.id": header("mcp-session-id"),
    "network.transport": http ? "tcp" : "pipe",
  };
  return { parent: carried("traceparent"), state: carried("tracestate"), attributes };
}

/** A server for one connection, session or request of one caller. */
export function createServer(service: Service, principal: string, era: Era): Server {
  const server = new Server({ name: "toolclad", version: VERSION }, {
    capabilities: { tools: { listChanged: true } },
  });
  server.setRequestHandler("tools/list", async ({ params }, context) => {
    // Some clients ask for the first page with an empty cursor.
    const page = await service.page(
      { principal, groups: groupsIn(context) },
      params?.cursor || undefined,
    );
    if (page) return page;
    throw new ProtocolError(INVALID_PARAMS, "unknown cursor: list the tools again from the start");
  });
  server.setRequestHandler("tools/call", ({ params }, context) => {
    const { signal, inputResponses, requestState } = context.mcpReq;
    const ticket = requestState();
    const answer = inputResponses?.[QUESTION_KEY];
    return service.call(params.name, params.arguments ?? {}, {
      principal,
      groups: groupsIn(context),
      trace: traceOf(
        context,
        era === "modern" ? "2026-07-28" : server.getNegotiatedProtocolVersion(),
      ),
      signal,
      sendProgress: progressSender(context),
      asking: askingOf(server, era, context),
      retry: ticket === undefined && inputResponses === undefined ? undefined : { ticket, answer },
    });
  });
  return server;
}

/** A transport that is being served. */
export interface Endpoint {
  /** Where clients reach it, over HTTP. */
  readonly url?: string;
  /** Tells every client that the list of tools has changed. */
  announce(): void;
  /** Reads the token file again. */
  reloadTokens?(): void;
  /** Settles once the last replies have been sent. */
  close(): Promise<void>;
}
