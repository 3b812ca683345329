import assert from "node:assert/strict";
import { join } from "node:path";
import { cliEnv, FROM_SOURCE, outputOf } from "../support/cli.ts";
import { mockServer } from "../support/mock_server.ts";
import { eventually, REPO, tempProject } from "../support/project.ts";

/** Makes its calls while the collector runs, which is when Deno's client forgets their signals. */
const CALLER = `
import { openToolbox } from ${JSON.stringify(join(REPO, "mod.ts"))};
const toolbox = await openToolbox(Deno.cwd());
const collecting = setInterval(gc, 100);
const ends = await Promise.all([
  toolbox.call("quick", { encoding: "identity" }),
  toolbox.call("quick", { encoding: "deflate" }),
  toolbox.call("patient", { encoding: "identity" }, { signal: AbortSignal.timeout(2000) }),
  toolbox.call("proxied", {}),
]);
await toolbox.close();
clearInterval(collecting);
console.log(JSON.stringify(ends.map(({ status, error }) => status + ": " + error)));`;

Deno.test("a body that drips for ever ends at the deadline or the cancel", async () => {
  let open = 0;
  await using server = mockServer(({ url }) => {
    const encoding = url.split("/").at(-1)!;
    // For deflate, each is an empty block: valid, and it never gives a byte.
    const drop = Uint8Array.from(encoding === "deflate" ? [0, 0, 0, 255, 255] : [32]);
    let timer: number;
    open++;
    const body = new ReadableStream({
      start: (stream) => void (timer = setInterval(() => stream.enqueue(drop), 200)),
      cancel: () => void (clearInterval(timer), open--),
    });
    const headers = { "content-encoding": encoding, "content-type": "application/json" };
    return new Response(body, { headers });
  });
  const tool = (name: string, seconds: number, backend: string) =>
    `[tool]\nname = "${name}"\ntimeout_seconds = ${seconds}\n${backend}\n[output]\nformat = "text"`;
  const http = `[args.encoding]\ntype = "string"\nrequired = true
[http]\nmethod = "GET"\nurl = "${server.origin}/{encoding}"`;
  using project = tempProject({
    "toolclad.toml": `[mcp.servers.slow]\nurl = "${server.origin}/identity"`,
    "tools/quick.clad.toml": tool("quick", 1, http),
    "tools/patient.clad.toml": tool("patient", 600, http),
    "tools/proxied.clad.toml": tool("proxied", 1, '[mcp]\nserver = "slow"\ntool = "any"'),
    "caller.js": CALLER,
  });
  const flags = ["-A", "--v8-flags=--expose-gc", ...FROM_SOURCE];
  const { json } = await outputOf(new Deno.Command(Deno.execPath(), {
    args: ["run", ...flags, "caller.js"],
    cwd: project.dir,
    clearEnv: true,
    env: { HOME: Deno.env.get("HOME")!, ...cliEnv(project) },
    stdout: "piped",
    stderr: "piped",
    signal: AbortSignal.timeout(60_000),
  }).spawn());
  const late = "timeout: timed out after 1 s";
  assert.deepEqual(json, [late, late, "error: the call was cancelled", late]);
  await eventually(() => open === 0, "the connections to close");
});
