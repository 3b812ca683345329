/** Limits, clients that misbehave, and stopping. */
import assert from "node:assert/strict";
import { startCli } from "../support/cli.ts";
import { connectHttp, connectStdio, startHttp } from "../support/mcp_client.ts";
import { eventually, isAlive } from "../support/project.ts";
import { gone, manifest, modernCall, serveProject } from "./serve_fixture.ts";

/** A server on stdio that the test speaks to by hand. */
function byHand(project, args: string[] = []) {
  const child = startCli(project, ["serve", ...args]);
  const input = child.stdin.getWriter();
  const write = (line: string) => input.write(new TextEncoder().encode(`${line}\n`));
  const call = (id, name, given) =>
    write(
      JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: modernCall(name, given) }),
    );
  return { child, input, write, call };
}

Deno.test("past the slots and the queue, a call is refused at once", async () => {
  using project = serveProject();
  const limits = ["--max-concurrent", "1", "--max-queue", "1", "--job-after", "0.1"];
  await using mcp = await connectStdio(project, limits);
  const running = await mcp.call("hold", { word: "a" });
  const dropped = await mcp.call("echo", { word: "b" });
  assert.deepEqual([running.data.status, dropped.data.status], ["running", "queued"]);
  assert.match(
    (await mcp.call("echo", { word: "c" })).text,
    /^Refused \(busy\).*1 running and 1 queued/,
  );

  const { job_handle } = dropped.data;
  assert.match((await mcp.call("toolclad_cancel_job", { job_handle })).text, /cancelled/);
  const queued = await mcp.call("echo", { word: "d" });
  project.release("a");
  assert.equal((await mcp.finish(queued)).data.results.raw_output, "d\n");
});

Deno.test("many calls at once each get their own answer", async () => {
  using project = serveProject();
  await using mcp = await connectStdio(project, ["--max-concurrent", "4"]);
  const words = Array.from({ length: 100 }, (_, n) => `w${n}`);
  const replies = await Promise.all(
    words.map((word) => mcp.call("echo", { word }).then(mcp.finish)),
  );
  assert.deepEqual(replies.map(({ data }) => data.results.raw_output.trim()), words);
});

Deno.test("calls_per_minute counts only the calls that run, of that tool", async () => {
  using project = serveProject({ "toolclad.toml": "[serve.calls_per_minute]\necho = 2\n" });
  await using mcp = await connectStdio(project);
  assert.match((await mcp.call("echo", {})).text, /invalid_arguments/);
  const replies = await Promise.all(["a", "b", "c"].map((word) => mcp.call("echo", { word })));
  const refused = replies.filter(({ isError }) => isError);
  assert.equal(refused.length, 1);
  assert.match(refused[0].text, /^Refused \(busy\).*2 calls a minute: try again in \d+ s/);
  assert.equal((await mcp.call("count", { to: 1 })).data.status, "success");
});

Deno.test("an oversized request is refused on either transport, and the next one works", async () => {
  using project = serveProject();
  const limit = ["--max-request-bytes", "2000"];
  await using server = await startHttp(project, limit);
  await using overHttp = await connectHttp(server.url);
  await using overStdio = await connectStdio(project, limit);
  for (const mcp of [overHttp, overStdio]) {
    await assert.rejects(mcp.call("echo", { word: "x".repeat(20_000) }), /limit of 2000 bytes/);
    assert.equal((await mcp.call("echo", { word: "x" })).data.status, "success");
  }
});

Deno.test("bad lines get errors, and stdout holds only protocol", async () => {
  using project = serveProject();
  const { child, input, write, call } = byHand(project);
  let stdout = "";
  const reading = child.stdout.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => void (stdout += text) }));
  for (const line of ["not json", "", "null", '{"id":7,"method":3}']) await write(line);
  await call(8, "echo", "not a table");
  const nested = "[".repeat(100_000) + "]".repeat(100_000);
  const params = JSON.stringify(modernCall("echo", { word: 0 })).replace(":0", `:${nested}`);
  await write(`{"jsonrpc":"2.0","id":9,"method":"tools/call","params":${params}}`);
  await eventually(() => stdout.includes("invalid_arguments"));
  await call(10, "echo", { word: "fine" });
  await eventually(() => stdout.includes("fine"));
  await input.close();
  await Promise.all([reading, child.stderr.pipeTo(new WritableStream())]);
  const replies = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(replies.map(({ id, error }) => [id, error?.code]), [
    [undefined, -32700],
    [undefined, -32600],
    [7, -32600],
    [8, -32602],
    [9, undefined],
    [10, undefined],
  ]);
  assert.equal((await child.status).code, 0);
});

Deno.test("a client that vanishes leaves no child, even one that ignores SIGTERM", async () => {
  using project = serveProject();
  const script = Deno.readTextFileSync(project.path("bin/hold"));
  project.write("bin/hold", script.replace("\n", "\ntrap '' TERM\n"), 0o755);
  const { child, input, call } = byHand(project);
  await call(1, "hold", { word: "a" });
  const pid = await project.holding("a");
  await Promise.all([child.stdout.cancel(), child.stderr.cancel(), input.close()]);
  assert.equal((await child.status).code, 0);
  assert.ok(!isAlive(pid));
});

Deno.test("a client that stops reading stops neither deadlines nor SIGTERM", async () => {
  using project = serveProject({
    "tools/brief.clad.toml": manifest("brief", ["./bin/hold", "b"], {
      tool: "timeout_seconds = 2",
    }),
  });
  const { child, input, call } = byHand(project);
  await call(0, "brief", {});
  for (let id = 1; id <= 10; id++) await call(id, "count", { to: 7000 });
  await gone(await project.holding("b"));
  child.kill("SIGTERM");
  assert.equal((await child.status).code, 143);
  await Promise.all([child.stdout.cancel(), child.stderr.cancel(), input.close()]);
});

Deno.test("SIGTERM ends the children of calls and of jobs, and answers the callers", async () => {
  using project = serveProject();
  await using server = await startHttp(project);
  await using modern = await connectHttp(server.url);
  await using legacy = await connectHttp(server.url, { client: "2025" });
  const calls = [modern.call("hold", { word: "a" }), legacy.call("hold", { word: "b" })];
  const pids = [await project.holding("a"), await project.holding("b")];
  assert.equal((await server.stop()).code, 143);
  assert.deepEqual(pids.map(isAlive), [false, false]);
  assert.deepEqual((await Promise.all(calls)).map(({ data }) => data.status), ["error", "error"]);
});
