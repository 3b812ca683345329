/** What is served over HTTP besides MCP and the probes. */
import { METADATA_PATH, resourceMetadata } from "../auth/challenge.ts";
import { httpError } from "./http_error.ts";
import type { Route, Site } from "./site.ts";

/** By the first step of the path. Each is made once, when it is first asked for. */
export const ROUTES: Readonly<Record<string, (site: Site) => Route | Promise<Route>>> = {
  "metrics": ({ service, logins }) => async (_, visit) => {
    const caller = await visit.signIn();
    if (caller instanceof Response) return caller;
    const { reports, jobs, state } = service;
    const text = reports.metrics.render(jobs.list(), logins.failures, state.uncopied?.());
    return new Response(text, {
      headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" },
    });
  },
  "api": async (site) => (await import("../console/api.ts")).apiRoute(site),
  "console": async (site) => (await import("../console/route.ts")).consoleRoute(site),
  ".well-known": ({ logins }) => async (_, { path, base }) => {
    const oauth = [METADATA_PATH, `${METADATA_PATH}/mcp`].includes(path) && await logins.oauth();
    return oauth ? Response.json(resourceMetadata(oauth.config, base)) : notFound();
  },
};

export function notFound(): Response {
  return httpError(404, "not found: MCP is served at /mcp");
}
