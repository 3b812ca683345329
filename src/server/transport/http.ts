/** The HTTP server: checks of `Host`, `Origin` and the token, in front of MCP and the other routes. */
import { onAbort } from "../../core/async.ts";
import { own } from "../../core/data.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { listenHttp } from "../../platform/http_server.ts";
import type { HttpClient } from "../../platform/http_server_connections.ts";
import type { Caller } from "../auth/caller.ts";
import { challenge } from "../auth/challenge.ts";
import { Logins } from "../auth/logins.ts";
import { rarely } from "../log.ts";
import {
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  originValidationResponse,
} from "../sdk.ts";
import type { HttpSettings } from "../settings.ts";
import { Shares } from "../shares.ts";
import { authority, publicUrl } from "./address.ts";
import { badRequest, internalError } from "./http_error.ts";
import { connectionLimits } from "./http_limits.ts";
import { openMcp } from "./mcp_http.ts";
import type { Endpoint } from "./protocol.ts";
import { notFound, ROUTES } from "./routes.ts";
import type { Route, Site, Visit } from "./site.ts";

/** The rest of the connections are for callers who have yet to show a token. */
const KNOWN_CALLERS_PART = 7 / 8;

/** `onLost` is called if the server can no longer listen. */
export async function openHttp(
  { service, toolbox, log }: Omit<Site, "logins">,
  settings: HttpSettings,
  maxRequestBytes: number,
  onLost: (error: Error) => void,
): Promise<Endpoint> {
  const { hostname, port, tls } = settings;
  const scheme = tls ? "https" : "http";
  const limits = connectionLimits(tls !== undefined);
  const requests = new Shares(Math.floor(limits.most * KNOWN_CALLERS_PART));
  const hosts = [...localhostAllowedHostnames(), authority(hostname), ...settings.allowedHosts];
  const namedUrl = (): URL | undefined => publicUrl(toolbox.project().config.serve?.url);
  const logins = new Logins(
    settings,
    () => toolbox.project(),
    log,
    (name) => service.jobs.cancelOf(name),
  );
  service.desk.callerOf = (digest) => logins.tokens.withDigest(digest);
  const mcp = openMcp(service, maxRequestBytes, log);
  const routes = new Map<string, Route | Promise<Route>>([["mcp", async (request, visit) => {
    if (visit.path !== "/mcp" && visit.path !== "/mcp/") return notFound();
    const caller = await visit.signIn();
    return caller instanceof Response ? caller : mcp.handle(request, caller);
  }]]);

  function visitOf({ headers }: Request, path: string, client: HttpClient): Visit {
    const base = namedUrl()?.href.replace(/\/$/, "") ??
      `${scheme}://${headers.get("host")?.replace(/["\\]/g, "")}`;
    const admit = ({ name, withdrawn }: Caller): Response | undefined => {
      if (!requests.take(name, 1)) {
        const message = "you have too many requests open: try again when one has ended";
        return badRequest(log, 429, message, { "retry-after": "1" });
      }
      const stopWatching = onAbort(withdrawn, () => client.hangUp());
      client.keep().then(() => (requests.give(name, 1), stopWatching()));
    };
    const bearer = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
    async function signIn(token = bearer): Promise<Caller | Response> {
      const answer = await logins.signIn(token, client.peer);
      if ("name" in answer) return admit(answer) ?? answer;
      const oauth = toolbox.project().config.serve?.oauth;
      const asked = challenge(oauth, base, answer, token !== undefined);
      return badRequest(log, answer.status, answer.reason, asked);
    }
    return { path, base, peer: client.peer, signIn };
  }

  function isForeign(request: Request, path: string): boolean {
    // A scraper goes by address. A page that has rebound its name has no token to show.
    if (path === "/metrics" && !settings.anyone) return false;
    const named = namedUrl()?.hostname;
    const allowed = named === undefined ? hosts : [...hosts, named];
    return !!(hostHeaderValidationResponse(request, allowed) ??
      originValidationResponse(request, allowed));
  }

  function probe(failing: boolean): Response {
    return Response.json({ status: failing ? "stopping" : "ok" }, { status: failing ? 503 : 200 });
  }

  /** The reason is in the log, since anyone may ask this. */
  function readiness(): Response {
    if (service.draining || !service.state.fault()) return probe(service.draining);
    return Response.json({ status: "state_unavailable" }, { status: 503 });
  }

  async function handler(request: Request, client: HttpClient): Promise<Response> {
    try {
      // Cut by hand: the URL of a request with a malformed Host does not parse.
      const [, path = "", first = ""] = /^\w+:\/\/[^/]*(\/([^/?]*)[^?]*)/.exec(request.url) ?? [];
      if (path === "/healthz") return probe(service.stopping);
      if (path === "/readyz") return readiness();
      const route = routes.get(first) ?? own(ROUTES, first)?.({ service, toolbox, logins, log });
      if (!route) return notFound();
      routes.set(first, route);
      if (!isForeign(request, path)) {
        return await (await route)(request, visitOf(request, path, client));
      }
      const message = "this Host or Origin is not allowed: the operator adds one with --allow-host";
      return badRequest(log, 403, message);
    } catch (thrown) {
      return internalError(log, thrown);
    }
  }

  namedUrl();
  await logins.check();
  const [warnFull, warnFailed] = [rarely(log.warn), rarely(log.warn)];
  const listener = await listenHttp({ hostname, port, tls }, {
    limits,
    handler,
    onFull: () => warnFull("connections_full", { limit: limits.most }),
    onAcceptFailed: (message) => warnFailed("accept_failed", { message }),
    onLost: (reason) => onLost(new ToolCladError("io_error", `can no longer listen: ${reason}`)),
  }).catch((thrown) => {
    const hint = tls && thrown.code !== "EADDRINUSE" ? "; check --tls-cert and --tls-key" : "";
    throw new ToolCladError("io_error", `cannot listen: ${messageOf(thrown)}${hint}`);
  });
  return {
    url: `${scheme}://${authority(hostname)}:${listener.port}/mcp`,
    announce: mcp.announce,
    reloadTokens: () => logins.tokens.reload(),
    async close() {
      logins.tokens.close();
      await mcp.close();
      await listener.close();
    },
  };
}
