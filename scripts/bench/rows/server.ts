/** `serve` on stdio. */
import assert from "node:assert/strict";
import { document } from "../documents.ts";
import { echoManifest, mixedManifest, parsingManifest } from "../manifests.ts";
import { medians, timed } from "../rounds.ts";
import type { Figure, Row } from "../row.ts";
import { connect, type StdioClient } from "../stdio_client.ts";

const POLICY = `permit (principal == Agent::"local", action, resource)
when { context.args has message && context.args.message like "h*" };`;

function timedEcho(client: StdioClient, message = (): string => "hello"): () => Promise<number> {
  return timed(async () =>
    assert.match(await client.call("echo", { message: message() }), /hello/)
  );
}

export const mcp: Row = async ({ workspace, cli, program }) => {
  const project = workspace.project({
    "tools/echo.clad.toml": echoManifest(),
    "policies/echo.cedar": POLICY,
  });
  async function roundTrips(work: string, message?: () => string): Promise<Figure> {
    const ours = await connect(project, [...cli, "serve", "--replies", "compact"]);
    const plain = await connect(project, await program("plain_server"));
    try {
      await assert.rejects(ours.call("echo", { message: "other" }), /policy_denied/);
      const times = await medians({ rounds: 600, warmUp: 300 }, {
        measured: timedEcho(ours, message),
        base: timedEcho(plain, message),
      });
      return { work, baseline: "a minimal SDK server", unit: "ms", target: 1.3, ...times };
    } finally {
      await Promise.all([ours.close(), plain.close()]);
    }
  }
  let calls = 0;
  return [
    await roundTrips("MCP round trip on stdio, compact replies, Cedar and ledger on"),
    // No remembered decision serves these.
    await roundTrips("The same, with a new value for Cedar in each call", () => `hello${calls++}`),
  ];
};

async function countTools(client: StdioClient, cursor?: string): Promise<number> {
  const { tools, nextCursor } = await client.request("tools/list", { cursor });
  return tools!.length + (nextCursor ? await countTools(client, nextCursor) : 0);
}

export const ready: Row = async ({ workspace, cli }) => {
  function startWith(count: number): () => Promise<number> {
    const names = Array.from({ length: count }, (_, index) => `tool_${index}`);
    const files = names.map((name) => [`tools/${name}.clad.toml`, mixedManifest(name)]);
    const project = workspace.project(Object.fromEntries(files));
    return async () => {
      const start = performance.now();
      const client = await connect(project, [...cli, "serve"]);
      const elapsed = performance.now() - start;
      const listed = await countTools(client).finally(client.close);
      assert.ok(listed >= count, `only ${listed} of ${count} tools are served`);
      return elapsed;
    };
  }
  const times = await medians({ rounds: 7, warmUp: 1 }, {
    measured: startWith(1000),
    base: startWith(1),
  });
  const work = "`serve` ready with 1,000 manifests";
  return [{ work, baseline: "with one", unit: "ms", target: 3, ...times }];
};

export const stall: Row = async ({ workspace, cli }) => {
  const project = workspace.project({
    "tools/echo.clad.toml": echoManifest(),
    "tools/parse.clad.toml": parsingManifest(document(workspace, "xml", 8).file, "xml"),
  });
  const client = await connect(project, [...cli, "serve", "--job-after", "600"]);
  async function slowestDuringParse(): Promise<number> {
    let [slowest, parsing] = [0, true];
    await Promise.all([
      client.call("parse").finally(() => parsing = false),
      (async () => {
        while (parsing) slowest = Math.max(slowest, await timedEcho(client)());
      })(),
    ]);
    return slowest;
  }
  // The baseline runs alone, since the small calls would lengthen it.
  const times = await medians({ rounds: 3, warmUp: 1 }, {
    measured: slowestDuringParse,
    base: timed(() => client.call("parse")),
  }).finally(client.close);
  const work = "Slowest small call while the server parses 8 MiB of XML";
  return [{ work, baseline: "that parse", unit: "ms", target: 0.1, ...times }];
};
