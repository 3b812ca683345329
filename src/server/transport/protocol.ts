/** Joins the service to the protocol library, on both generations of the protocol. */
import type { Progress } from "../../backends/runner.ts";
import { VERSION } from "../../version.ts";
import type { Asking, Exchange } from "../exchange.ts";
import { ANSWER_WITHIN_MS, QUESTION_KEY } from "../jobs/elicit.ts";
import {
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

/** A server for one connection, session or request of one caller. */
export function createServer(service: Service, principal: string, era: Era): Server {
  const server = new Server({ name: "toolclad", version: VERSION }, {
    capabilities: { tools: { listChanged: true } },
  });
  server.setRequestHandler("tools/list", ({ params }) => {
    // Some clients ask for the first page with an empty cursor.
    if (!params?.cursor) return { tools: service.definitions() };
    throw new ProtocolError(INVALID_PARAMS, "unknown cursor: the list has one page, so send none");
  });
  server.setRequestHandler("tools/call", ({ params }, context) => {
    const { signal, inputResponses, requestState } = context.mcpReq;
    const ticket = requestState();
    const answer = inputResponses?.[QUESTION_KEY];
    return service.call(params.name, params.arguments ?? {}, {
      principal,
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
  /** Settles once the last replies have been sent. */
  close(): Promise<void>;
}
