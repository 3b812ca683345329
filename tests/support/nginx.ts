import { join } from "node:path";
import { freePort } from "./mock_server.ts";
import { findProgram } from "./needs.ts";
import { eventually, REPO } from "./project.ts";

/**
 * nginx on the example's configuration, in front of the servers at `urls`. Only the ports are
 * changed, and `sticky` turns on the line that the example offers. Declare it with `await using`.
 */
export async function startNginx(dir: string, urls: readonly string[], { sticky = false } = {}) {
  const port = freePort();
  const config = Deno.readTextFileSync(join(REPO, "examples/nginx.conf"))
    .replace("listen 127.0.0.1:8080", `listen 127.0.0.1:${port}`)
    .replace(
      /(?: *server 127\.0\.0\.1:808\d(.*)\n)+/,
      (_, rest) => urls.map((url) => `server ${new URL(url).host}${rest}\n`).join(""),
    )
    .replace("# hash ", sticky ? "hash " : "$&");
  Deno.writeTextFileSync(join(dir, "nginx.conf"), config);
  const args = ["-p", dir, "-c", "nginx.conf", "-e", "stderr"];
  const child = new Deno.Command(findProgram("nginx")!, { args, stderr: "null" }).spawn();
  const stop = async () => {
    try {
      child.kill();
    } catch { /* It has already gone. */ }
    await child.status;
  };
  const origin = `http://127.0.0.1:${port}`;
  // nginx answers this path itself, so the wait sends nothing to a server.
  const answers = () => fetch(`${origin}/metrics`).then((reply) => reply.text(), () => "");
  await eventually(answers, "nginx to start").catch(async (error) => {
    await stop();
    throw error;
  });
  return { origin, url: `${origin}/mcp`, [Symbol.asyncDispose]: stop };
}
