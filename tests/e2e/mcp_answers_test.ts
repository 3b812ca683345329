import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { mockServer } from "../support/mock_server.ts";
import { tempProject } from "../support/project.ts";

const BIG = "9007199254740993";
const SECRET = "correct-horse-battery";
const IMAGE = { type: "image", mimeType: "image/png", data: "iVBORw0KGgo=" };
const HELLO = {
  protocolVersion: "2025-11-25",
  capabilities: { tools: {} },
  serverInfo: { name: "far", version: "1" },
};

const MANIFEST = `[tool]\nname = "far"\ndescription = "Calls a far tool"
[args.act]\ntype = "string"
[args.id]\ntype = "integer"
[args.ids]\ntype = "integer"\nlist = true\nmax_items = 2
[mcp]\nserver = "far"\ntool = "act"\nfield_map = { id = "row" }
[output]\nformat = "text"`;

/** A remote server that turns away any session but its latest, or all of them. */
function remote() {
  const state = { session: 1, amnesiac: false, ran: [] as string[] };
  const mock = mockServer(async (request) => {
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const { id, method, params } = await request.json();
    const headers = { "mcp-session-id": `${state.session}` };
    const answer = (result: object) => Response.json({ jsonrpc: "2.0", id, result }, { headers });
    if (method === "initialize") return answer(HELLO);
    const known = request.headers.get("mcp-session-id") === `${state.session}`;
    if (!known || (state.amnesiac && method === "tools/call")) {
      return new Response("Session not found", { status: 404 });
    }
    if (id === undefined) return new Response(null, { status: 202 });
    if (method === "tools/list") {
      const tool = (name: string, taskSupport: string) => ({
        name,
        inputSchema: { type: "object" },
        execution: { taskSupport },
      });
      return answer({ tools: [tool("slow", "required"), tool("either", "optional")] });
    }
    const act = params?.arguments?.act;
    if (act) state.ran.push(act);
    if (act === "quota") {
      return new Response(`Over quota.\n${"x".repeat(480)} ${SECRET}`, { status: 429 });
    }
    if (act === "spread") {
      const lines = [`{"jsonrpc":"2.0","id":${id},`, `"result":{"content":[],`]
        .concat(`"structuredContent":{"n":${BIG}}}}`);
      return new Response(`${lines.map((line) => `data: ${line}\r\n`).join("")}\r\n`, {
        headers: { "content-type": "text/event-stream" },
      });
    }
    return answer({ content: [{ type: "text", text: "A chart" }, IMAGE] });
  });
  const config = `[mcp.servers.far]\nurl = "${mock.origin}/mcp"
headers = { Authorization = "Bearer {_secret:token}" }`;
  return { ...mock, state, config };
}

Deno.test("a remote server's answers come through whole", async (t) => {
  await using far = remote();
  using project = tempProject({ "toolclad.toml": far.config, "tools/far.clad.toml": MANIFEST });
  const env = { TOOLCLAD_SECRET_TOKEN: SECRET };
  await using mcp = await connectStdio(project, [], { env });
  const call = async (args: object) => await mcp.finish(await mcp.call("far", args));

  await t.step(
    "an integer past 2^53 is bare on the way out, and exact on the way back",
    async () => {
      await call({ act: BIG, id: BIG, ids: [1, BIG] });
      const sent = `"arguments":{"act":"${BIG}","row":${BIG},"ids":[1,${BIG}]}`;
      assert.ok(far.requests.at(-1).body.includes(sent), far.requests.at(-1).body);
      assert.deepEqual((await call({ act: "spread" })).data.results, { n: BIG });
    },
  );

  await t.step("an image beside text is passed on", async () => {
    const { content, data } = await call({ act: "chart" });
    assert.deepEqual([data.results, content.at(-1)], [{ raw_output: "A chart" }, IMAGE]);
  });

  await t.step("an HTTP error's body is quoted, and no part of a secret", async () => {
    const { data, text } = await call({ act: "quota" });
    assert.match(data.error, /HTTP 429: Over quota\. xxx/);
    assert.match(data.results.raw_output, /^Over quota\.\nx+ \[redacted\]$/);
    assert.doesNotMatch(text, /correct/);
  });

  await t.step("a forgotten session is renewed, and each call runs once", async () => {
    await call({});
    far.state.session++;
    far.state.ran = [];
    const replies = await Promise.all(["a", "b", "c"].map((act) => call({ act })));
    assert.deepEqual(replies.map(({ data }) => data.status), Array(3).fill("success"));
    assert.match(`${replies.map(({ data }) => data.warnings)}`, /forgotten the session/);
    assert.deepEqual(far.state.ran.sort(), ["a", "b", "c"]);

    far.state.amnesiac = true;
    assert.match((await call({ act: "lost" })).data.error, /HTTP 404: Session not found/);
    assert.equal(far.requests.filter(({ body }) => body.includes('"lost"')).length, 2);
  });

  await t.step("a tool that requires tasks is not imported", async () => {
    const { stdout, stderr } = await cli(project, ["import", "mcp", "far"], { env });
    assert.match(stdout + stderr, /slow.*only be called as a task/);
    const files = [...Deno.readDirSync(project.path("tools"))].map(({ name }) => name);
    assert.deepEqual(files.sort(), ["far.clad.toml", "far_either.clad.toml"]);
  });
});

/** Notes what it is sent, and takes a moment to save its work when its stdin ends. */
const TIDY_SERVER = String.raw`#!/bin/sh
trap 'echo TERM >>log; exit' TERM
while read -r line; do
  printf '%s\n' "$line" >>log
  id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\)[,}].*/\1/p')
  case $line in
    *'"initialize"'*) echo '{"jsonrpc":"2.0","id":'$id',"result":${JSON.stringify(HELLO)}}' ;;
    *tools/call*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"content":[]}}' ;;
  esac
done
sleep 0.3
echo saved >>log
`;

Deno.test("a stdio server gets bare digits, and time to exit when its stdin closes", async () => {
  using project = tempProject({
    "toolclad.toml": `[mcp.servers.far]\nexec = ["./server"]`,
    "tools/far.clad.toml": MANIFEST,
  });
  project.write("server", TIDY_SERVER, 0o755);
  const { json } = await cli(project, ["run", "far", "--json", "--arg", `id=${BIG}`], {
    env: { TOOLCLAD_KILL_GRACE_MS: "20000" },
  });
  assert.equal(json.status, "success", JSON.stringify(json));
  const log = Deno.readTextFileSync(project.path("log"));
  assert.ok(log.includes(`{"row":${BIG}}`), log);
  assert.match(log, /\}\nsaved\n$/);
});
