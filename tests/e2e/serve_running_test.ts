/** Running a server for a team: locks, limits, watching it, and stopping it. */
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { sha256 } from "../evidence/entries.ts";
import { cli, outputOf, startCli } from "../support/cli.ts";
import { connectHttp, connectStdio, startHttp, TOKEN } from "../support/mcp_client.ts";
import { freePort } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { eventually, REPO } from "../support/project.ts";
import { ALICE, BOB, manifest, serveProject, TOKENS, WORD } from "./serve_fixture.ts";

const AT_ONCE = ["--job-after", "0.05"];
const statusOf = async (mcp, { data: { job_handle } }) =>
  (await mcp.call("toolclad_wait_job", { job_handle, seconds: 0 })).data.status;

async function get(url: string, path: string) {
  const response = await fetch(new URL(path, url), {
    headers: { authorization: `Bearer ${TOKEN}` },
  });
  return { status: response.status, text: await response.text() };
}

Deno.test("calls with one lock take turns, across processes, and a dead holder frees it", async () => {
  using project = serveProject({
    "tools/deploy.clad.toml": manifest("deploy", ["./bin/hold", "{word}-{unit}"], {
      args: `${WORD}[args.unit]\ntype = "string"\nrequired = true`,
      tool: 'lock = "unit-{unit}"\ntimeout_seconds = 300',
    }),
  });
  const run = (word) =>
    startCli(project, ["run", "deploy", "--arg", `word=${word}`, "--arg", "unit=web"]);
  const holder = run("a");
  await project.holding("a-web");
  await using mcp = await connectStdio(project, [...AT_ONCE, "--max-concurrent", "1"]);
  const deploy = (word, unit = "web") => mcp.call("deploy", { word, unit });
  const [first, dropped, last] = [await deploy("b"), await deploy("c"), await deploy("d")];
  assert.deepEqual([first, dropped, last].map(({ data }) => data.status), Array(3).fill("queued"));
  project.release("e-db");
  assert.equal((await mcp.finish(await deploy("e", "db"))).data.status, "success");
  assert.match(
    (await mcp.call("toolclad_cancel_job", { job_handle: dropped.data.job_handle })).text,
    /cancelled/,
  );

  holder.kill("SIGKILL");
  project.release("a-web");
  await Promise.all([outputOf(holder), holder.stdin.close()]);
  await project.holding("b-web");
  assert.equal(await statusOf(mcp, last), "queued");
  for (const word of ["b-web", "d-web"]) project.release(word);
  assert.equal((await mcp.finish(last)).data.status, "success");
  assert.ok(!existsSync(project.path("bin/hold.c-web.pid")));

  const typo = project.write(
    "typo.clad.toml",
    manifest("typo", ["echo", "{word}"], { args: WORD, tool: 'lock = "{wrod}"' }),
  );
  const checked = await cli(project, ["validate", typo]);
  assert.match(checked.stdout + checked.stderr, /'tool.lock' uses 'wrod'/);
});

Deno.test("a call holds no lock while it waits for a slot, and no slot while it waits for the lock", async () => {
  using project = serveProject({
    ...TOKENS,
    "toolclad.toml": "[serve.limits.callers.alice]\nmax_concurrent = 1\ncalls_per_minute = 3\n",
    "tools/locked.clad.toml": manifest("locked", ["./bin/hold", "{word}"], {
      args: WORD,
      tool: 'lock = "one"',
    }),
  });
  await using server = await startHttp(project, ["--token-file", "tokens.toml", ...AT_ONCE]);
  await using alice = await connectHttp(server.url, { token: ALICE });
  await using bob = await connectHttp(server.url, { token: BOB });
  const long = await alice.call("hold", { word: "long" });
  const throttled = await alice.call("locked", { word: "a" });
  await bob.call("locked", { word: "b" });
  await project.holding("b");
  project.release("long");
  await alice.finish(long);
  assert.equal(
    (await alice.finish(await alice.call("echo", { word: "x" }))).data.status,
    "success",
  );
  assert.ok(!existsSync(project.path("bin/hold.a.pid")));
  for (const word of "ab") project.release(word);
  assert.equal((await alice.finish(throttled)).data.status, "success");
});

Deno.test("a group shares its limit on running calls, and a caller has its own rate", async () => {
  using project = serveProject({
    ...TOKENS,
    "toolclad.toml": `[serve]\ngroups.team = ["alice", "bob"]
limits.groups.team.max_concurrent = 1\nlimits.callers.bob.calls_per_minute = 1\n`,
  });
  await using server = await startHttp(project, ["--token-file", "tokens.toml", ...AT_ONCE]);
  await using alice = await connectHttp(server.url, { token: ALICE });
  await using bob = await connectHttp(server.url, { token: BOB });
  await alice.call("hold", { word: "a" });
  const waiting = await bob.call("echo", { word: "b" });
  assert.equal(waiting.data.status, "queued");
  assert.match(
    (await bob.call("echo", { word: "c" })).text,
    /^Refused \(busy\).*caller bob.*1 calls a minute/,
  );
  project.release("a");
  assert.equal((await bob.finish(waiting)).data.status, "success");
  assert.equal(
    (await alice.finish(await alice.call("echo", { word: "d" }))).data.status,
    "success",
  );
});

Deno.test("a job shows the redacted end of its output, and finishes while the server drains", async () => {
  const line = 'seq 100000; echo "$WORD"; printf %.9s "$WORD" >&2; exec "$0" t';
  using project = serveProject();
  project.write(
    "tools/talk.clad.toml",
    manifest("talk", ["sh", "-c", line, project.path("bin/hold")], {
      tool: "allow_interpreter = true",
    })
      .replace("[output]", 'env.WORD = "{_secret:word}"\n[output]'),
  );
  const env = { TOOLCLAD_SECRET_WORD: "correct-horse-battery" };
  await using server = await startHttp(project, ["--drain", "600", ...AT_ONCE], { env });
  await using mcp = await connectHttp(server.url);
  const job = await mcp.call("talk");
  const soFar = await eventually(async () => {
    const { output_so_far } =
      (await mcp.call("toolclad_wait_job", { job_handle: job.data.job_handle })).data;
    return output_so_far?.stderr && output_so_far.stdout?.includes("holding") && output_so_far;
  });
  assert.match(soFar.stdout, /^[\d\n]{1900,2000}\[redacted\]\nholding t\n$/);
  assert.equal(soFar.stderr, "[redacted]");

  assert.equal((await get(server.url, "/readyz")).status, 200);
  const stopped = server.stop();
  await eventually(async () => (await get(server.url, "/readyz")).status === 503);
  assert.equal((await get(server.url, "/healthz")).status, 200);
  assert.match((await mcp.call("echo", { word: "late" })).text, /^Refused \(busy\).*stopping/);
  project.release("t");
  assert.equal((await mcp.finish(job)).data.status, "success");
  assert.equal((await stopped).code, 143);
});

testWith(
  ["prometheus", "promtool"],
  "Prometheus scrapes the metrics, and promtool finds no fault",
  async () => {
    using project = serveProject();
    await using server = await startHttp(project, AT_ONCE);
    await using mcp = await connectHttp(server.url);
    for (const word of ["a", "b", "c;"]) await mcp.finish(await mcp.call("echo", { word }));
    await mcp.call('no"such');
    await mcp.call("hold", { word: "a" });
    const { text } = await get(server.url, "/metrics");
    execFileSync("promtool", ["check", "metrics"], { input: text });
    for (
      const sample of [
        'refusals_total{tool="echo",code="invalid_arguments"} 1',
        'refusals_total{tool="(unknown)",code="unknown_tool"} 1',
        'call_duration_seconds_bucket{tool="echo",le="+Inf"} 2',
        "calls_running 1",
        "calls_queued 0",
      ]
    ) assert.ok(text.includes(`toolclad_${sample}\n`), `${sample} in ${text}`);

    const job = {
      job_name: "toolclad",
      authorization: { credentials: TOKEN },
      static_configs: [{ targets: [new URL(server.url).host] }],
    };
    project.write(
      "prometheus.yml",
      JSON.stringify({ global: { scrape_interval: "1s" }, scrape_configs: [job] }),
    );
    const address = `127.0.0.1:${freePort()}`;
    const flags = [
      "--config.file=prometheus.yml",
      "--storage.tsdb.path=data",
      `--web.listen-address=${address}`,
    ];
    const prometheus = spawn("prometheus", flags, { cwd: project.dir, stdio: "ignore" });
    await using _ = {
      [Symbol.asyncDispose]: () => (prometheus.kill("SIGKILL"), once(prometheus, "exit")),
    };
    const query = new URLSearchParams({
      query: 'toolclad_calls_total{tool="echo",status="success"}',
    });
    const sample = await eventually(() =>
      fetch(`http://${address}/api/v1/query?${query}`).then((response) => response.json())
        .then(({ data }) => data.result[0]).catch(() => undefined)
    );
    assert.equal(sample.value[1], "2");
  },
);

Deno.test("each call's span joins the caller's trace, and holds no argument", async () => {
  const posts = [];
  await using collector = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => {
      posts.push({
        url: request.url,
        key: request.headers.get("x-key"),
        body: await request.json(),
      });
      return Response.json({});
    },
  );
  using project = serveProject();
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.addr.port}`,
    OTEL_EXPORTER_OTLP_HEADERS: "x-key=a%20b",
    OTEL_SERVICE_NAME: "tools",
  };
  await using server = await startHttp(project, [], { env });
  await using mcp = await connectHttp(server.url, { client: "2025" });
  const [traceId, parentSpanId] = ["ab".repeat(16), "cd".repeat(8)];
  const call = (word, flags) =>
    mcp.client.callTool({
      name: "echo",
      arguments: { word },
      _meta: { traceparent: `00-${traceId}-${parentSpanId}-${flags}` },
    });
  const { scan_id } = (await call("private", "01")).structuredContent;
  await call("unsampled", "00");
  await mcp.call("echo", { word: "private;" });
  await server.stop();

  assert.match(`${posts[0].url} ${posts[0].key}`, /\/v1\/traces a b$/);
  const read = (list) => Object.fromEntries(list.map(({ key, value }) => [key, value.stringValue]));
  assert.equal(read(posts[0].body.resourceSpans[0].resource.attributes)["service.name"], "tools");
  const [joined, refused, ...others] = posts.flatMap(({ body }) =>
    body.resourceSpans[0].scopeSpans[0].spans
  );
  assert.deepEqual([joined.name, joined.traceId, joined.parentSpanId, others], [
    "tools/call echo",
    traceId,
    parentSpanId,
    [],
  ]);
  assert.ok(BigInt(joined.endTimeUnixNano) > BigInt(joined.startTimeUnixNano));
  assert.equal(read(joined.attributes)["toolclad.scan_id"], scan_id);
  assert.deepEqual([
    refused.parentSpanId,
    refused.status.code,
    read(refused.attributes)["error.type"],
  ], [undefined, 2, "invalid_arguments"]);
  assert.doesNotMatch(JSON.stringify(posts), /private/);
});

Deno.test("the ledger can be followed, and has a very large argument by its hash", async () => {
  using project = serveProject({
    "tools/big.clad.toml": manifest("big", ["echo", "{word}"], {
      args: `${WORD}max_length = 100000`,
    }),
  });
  const json = async (...words: string[]) => (await cli(project, [...words, "--json"])).json;
  await json("run", "echo", "--arg", "word=first");
  const follower = startCli(project, ["evidence", "list", "--follow", "--after", "1"]);
  let text = "";
  const reading = follower.stdout.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (piece) => void (text += piece) }));
  await using _ = {
    [Symbol.asyncDispose]:
      () => (follower.kill(),
        Promise.all([reading, follower.status, follower.stderr.cancel(), follower.stdin.close()])),
  };
  const records = () => text.split("\n").slice(0, -1).map((line) => JSON.parse(line));
  await eventually(() => records().length === 1);
  await json("evidence", "prune", "--older-than", "0s");
  const word = "x".repeat(70_000);
  const { scan_id } = await json("run", "big", "--arg", `word=${word}`);
  await eventually(() => records().length === 5);
  assert.deepEqual(records().map(({ seq, kind }) => `${seq} ${kind}`), [
    "2 result",
    "3 rollover",
    "4 prune",
    "5 intent",
    "6 result",
  ]);
  assert.deepEqual(records()[3].large_args, { word: `sha256:${sha256(word)}` });
  assert.ok(text.length < 5000);

  assert.ok((await json("evidence", "export", "bundle")).ok);
  assert.equal(
    JSON.parse(Deno.readTextFileSync((await json("evidence", "show", scan_id, "bundle")).args_file))
      .args.word,
    word,
  );
  const { args_file } = await json("evidence", "show", scan_id);
  Deno.writeTextFileSync(args_file, "{}");
  assert.equal((await json("evidence", "verify")).fault.kind, "output_edited");
  await json("evidence", "prune", "--older-than", "0s");
  assert.ok(!existsSync(args_file));
});

testWith(["systemd-analyze"], "systemd finds no fault in the example unit", () => {
  using project = serveProject();
  const unit = Deno.readTextFileSync(`${REPO}/examples/toolclad.service`);
  const file = project.write(
    "toolclad.service",
    unit.replace("/usr/local/bin/toolclad", "/bin/echo"),
  );
  const { code, stderr } = new Deno.Command("systemd-analyze", {
    args: ["verify", "--recursive-errors=no", file],
  })
    .outputSync();
  assert.deepEqual([code, new TextDecoder().decode(stderr).match(/.*toolclad.*/g)], [0, null]);
});
