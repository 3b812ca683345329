/** What is served over HTTP besides MCP and the probes. */
import type { OpenToolbox } from "../../toolbox/toolbox.ts";
import type { Caller } from "../auth/caller.ts";
import { METADATA_PATH, resourceMetadata } from "../auth/challenge.ts";
import type { Logins } from "../auth/logins.ts";
import type { Log } from "../log.ts";
import type { Service } from "../service.ts";
import { httpError } from "./http_error.ts";

/** The server, as a route sees it. */
export interface Site {
  readonly service: Service;
  readonly toolbox: OpenToolbox;
  readonly logins: Logins;
  readonly log: Log;
}

/** One request. Its `Host` and `Origin` have been checked. */
export interface Visit {
  readonly path: string;
  /** The server's own URL, with no final slash: `[serve] url`, or else what the client used. */
  readonly base: string;
  readonly peer: string;
  /** The caller behind a token, by default the request's bearer, or else the refusal to send. */
  signIn(token?: string): Promise<Caller | Response>;
  /** For a caller who is known in another way. Gives a refusal if it has too many requests open. */
  admit(caller: Caller): Response | undefined;
}

export type Route = (request: Request, visit: Visit) => Response | Promise<Response>;

/** By the first step of the path. Each is made once, when it is first asked for. */
export const ROUTES: Readonly<Record<string, (site: Site) => Route | Promise<Route>>> = {
  "metrics": ({ service, logins }) => async (_, visit) => {
    const caller = await visit.signIn();
    if (caller instanceof Response) return caller;
    const text = service.reports.metrics.render(service.jobs.list(), logins.failures);
    return new Response(text, {
      headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" },
    });
  },
  ".well-known": ({ logins }) => async (_, { path, base }) => {
    const oauth = [METADATA_PATH, `${METADATA_PATH}/mcp`].includes(path) && await logins.oauth();
    return oauth ? Response.json(resourceMetadata(oauth.config, base)) : notFound();
  },
};

export function notFound(): Response {
  return httpError(404, "not found: MCP is served at /mcp");
}
