/** `/console`: the page, which holds no data, and signing in at the provider. */
import { own } from "../../core/data.ts";
import type { Route, Site } from "../transport/site.ts";
import { FILES } from "./page/files.ts";
import { beginLogin, finishLogin } from "./provider_login.ts";
import { failure, reply } from "./replies.ts";

export function consoleRoute(site: Site): Route {
  return (request, visit) => {
    const { path } = visit;
    if (request.method !== "GET") return failure(405, "use GET", { allow: "GET" });
    // The page's links are relative, so that a proxy may serve it beneath a path.
    if (path === "/console/") return reply(308, null, { location: "../console" });
    if (path === "/console/login") return beginLogin(site, visit);
    if (path === "/console/callback") return finishLogin(site, request, visit);
    const file = own(FILES, path);
    if (!file) return failure(404, "not found: the console is at /console");
    return reply(200, file.text, { "content-type": `${file.type}; charset=utf-8` });
  };
}
