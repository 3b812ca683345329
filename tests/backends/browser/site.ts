/** Sites and manifests for the browser's tests. Nothing here imports the source. */
import { isAlive } from "../../support/project.ts";

export const COMMANDS = [
  ...["navigate", "snapshot", "click", "type_text", "submit_form", "scroll", "wait_for"],
  ...["extract", "extract_html", "screenshot", "go_back", "list_tabs", "network_timing"],
  "execute_js",
];

/** All of loopback is lifted, so that only `[browser.scope]` keeps the two servers apart. */
export const SCOPE = `[scope]\nallow_internal = ["127.0.0.0/8"]\n`;

export function manifest({
  commands = COMMANDS,
  scope = `allowed_domains = ["127.0.0.1"]`,
  browser = "",
  timeout = 60,
  output = "",
  extra = "",
} = {}) {
  return `[tool]
name = "web"
version = "1.0.0"
description = "A browser"
timeout_seconds = ${timeout}
[browser]
startup_timeout_seconds = 90
${browser}
[browser.scope]
${scope}
[browser.state]
fields = ["url", "domain", "title", "is_authenticated", "has_forms", "tab_count"]
${commands.map((name) => `[browser.commands.${name}]\ndescription = "Does ${name}"`).join("\n")}
[output]
format = "json"
${output}
[output.schema]
type = "object"
${extra}
`;
}

export const html = (body: string, headers = {}) =>
  new Response(`<!doctype html>${body}`, {
    headers: { "content-type": "text/html; charset=utf-8", ...headers },
  });

export const redirect = (location: string, headers = {}) =>
  new Response(null, { status: 303, headers: { location, ...headers } });

type Routes = Record<string, string | ((request: Request) => Response | Promise<Response>)>;

/** A site on a loopback address; a route that is a string is a page. Use `await using`. */
export function site(routes: Routes = {}, hostname = "127.0.0.1") {
  const paths: string[] = [];
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname, port: 0, onListen() {}, signal: stop.signal },
    (request) => {
      const { pathname } = new URL(request.url);
      paths.push(pathname);
      const route = routes[pathname] ?? "";
      return typeof route === "string" ? html(route) : route(request);
    },
  );
  return {
    paths,
    port: server.addr.port,
    host: `${hostname}:${server.addr.port}`,
    origin: `http://${hostname}:${server.addr.port}`,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}

export const PASSWORD = `it's "s3cret" & <b>`;

export const LOGIN: Routes = {
  "/login": `<title>Sign in</title><form method="post" action="/session">
    <label>User <input name="user" required></label>
    <label>Password <input name="password" type="password"></label>
    <button>Sign in</button></form>`,
  "/session": async (request) => {
    const form = await request.formData();
    return form.get("user") === "operator" && form.get("password") === PASSWORD
      ? redirect("/account", { "set-cookie": "id=granted; HttpOnly" })
      : redirect("/login");
  },
  "/account": (request) =>
    request.headers.get("cookie") === "id=granted"
      ? html(`<title>Account</title><h1>Balance: 42</h1>`)
      : redirect("/login"),
};

/** The path that each way asks of the other server. */
export const WAYS = ["redirect", "frame", "image", "popup", "socket", "worker", "beacon"];

/** `/try/WAY` tries one way to reach `host`, and shows `#done` once that has been settled. */
export function escapes(host: string): Routes {
  const other = `http://${host}`;
  const page = (body: string) =>
    `<script>const done = () => document.documentElement.insertAdjacentHTML("beforeend",
      "<p id=done>done</p>")</script>${body}`;
  return {
    "/try/redirect": () => redirect(`${other}/redirect`),
    "/try/frame": page(`<iframe src="${other}/frame" onload="done()"></iframe>`),
    "/try/image": page(`<img src="${other}/image" onerror="done()">`),
    "/try/popup": page(`<script>open("${other}/popup"); done()</script>`),
    "/try/socket": page(`<script>new WebSocket("ws://${host}/socket").onclose = done</script>`),
    "/try/worker": page(`<script>new Worker("/worker.js").onmessage = done</script>`),
    "/try/beacon": page(`<script>navigator.sendBeacon("${other}/beacon"); done()</script>`),
    "/worker.js": () =>
      new Response(`fetch("${other}/worker").catch(() => {}).then(() => postMessage(1))`, {
        headers: { "content-type": "text/javascript" },
      }),
  };
}

/** The processes whose command line names this folder. */
export function processesIn(dir: string) {
  return [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter((pid) => {
    try {
      return Deno.readTextFileSync(`/proc/${pid}/cmdline`).includes(dir) && isAlive(pid);
    } catch {
      return false;
    }
  });
}

export function scratchFolders(evidence: string) {
  return [...Deno.readDirSync(evidence)].filter(({ name }) => name.endsWith("-work"));
}
