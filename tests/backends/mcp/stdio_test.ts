import assert from "node:assert/strict";
import { listServerTools } from "../../../src/backends/mcp/list_tools.ts";
import { MAX_MESSAGE_BYTES, messageLines } from "../../../src/backends/mcp/messages.ts";
import { eventually, isAlive, tempProject } from "../../support/project.ts";
import { openProxy, scriptedServer } from "./proxy.ts";

Deno.test("calls share one server, which ends with the toolbox", async () => {
  await using proxy = await openProxy();
  const pids = await Promise.all([proxy.pid(), proxy.pid(), proxy.pid()]);
  assert.deepEqual(pids, Array(3).fill(await proxy.pid()));
  assert.ok(isAlive(pids[0]));
  await proxy.toolbox.close();
  assert.ok(!isAlive(pids[0]));
});

Deno.test("each kind of answer becomes an envelope", async () => {
  await using proxy = await openProxy({ output: 'format = "csv"' });
  const echo = await proxy.toolbox.call("proxy", { what: "echo", count: "5" });
  assert.deepEqual([echo.status, echo.results], ["success", { act: "echo", count: 5 }]);
  assert.deepEqual((await proxy.call("big")).results, { n: "9007199254740993" });

  const csv = await proxy.call("csv");
  assert.deepEqual(csv.results, { parsed_output: [{ a: "1", b: "2" }] });
  assert.deepEqual(csv.attachments, [{ type: "image", mimeType: "image/png", data: "AAAA" }]);
  assert.equal((await proxy.call("image")).results.content[0].data, "AAAA");

  const failed = await proxy.call("fail");
  assert.deepEqual([failed.status, failed.results], ["error", { raw_output: "no such row" }]);
  assert.match(failed.error, /no such row/);
  assert.match((await proxy.call("reject")).error, /-32602: bad act/);
});

Deno.test("output is capped and redacted", async () => {
  await using proxy = await openProxy({ output: 'format = "text"\nmax_bytes = 100' });
  const long = await proxy.call("long");
  assert.deepEqual([long.results.raw_output, long.output_truncated], ["€".repeat(33), true]);
  assert.equal((await proxy.call("env")).results.raw_output, "[redacted]");
});

Deno.test("progress comes back, and cancellation goes on", async () => {
  await using proxy = await openProxy();
  const [pid, stop, seen] = [await proxy.pid(), new AbortController(), [] as number[]];
  const onProgress = ({ progress, total }) => (seen.push(progress, total), stop.abort());
  const { status, error } = await proxy.call("hang", { signal: stop.signal, onProgress });
  assert.deepEqual([status, error, seen], ["error", "the call was cancelled", [1, 2]]);
  await eventually(() => proxy.received().some((m) => m.method === "notifications/cancelled"));
  assert.equal(await proxy.pid(), pid);
});

Deno.test("a dead server is restarted for the next call, and no call is repeated", async () => {
  await using proxy = await openProxy();
  const pid = await proxy.pid();
  assert.match((await proxy.call("die")).error, /exited with code 9; it printed: out of cheese/);
  const second = await proxy.pid();
  assert.ok(second > 0 && second !== pid);
  const acts = proxy.received().flatMap(({ params }) => params?.arguments?.act ?? []);
  assert.deepEqual(acts, ["pid", "die", "pid"]);
});

Deno.test("a server that has frozen times out and is replaced", async () => {
  await using proxy = await openProxy({ tool: "timeout_seconds = 5" });
  const pid = await eventually(proxy.pid);
  assert.equal((await proxy.call("freeze")).status, "timeout");
  assert.notEqual(await eventually(proxy.pid), pid);
  await eventually(() => !isAlive(pid));
});

Deno.test("a server that cannot start is explained", async () => {
  {
    await using proxy = await openProxy({ server: 'exec = ["no-such-server"]' });
    await assert.rejects(proxy.call("pid"), { code: "program_not_found" });
  }
  {
    await using proxy = await openProxy({ server: 'exec = ["ls", "/no-such-folder"]' });
    assert.match((await proxy.call("pid")).error, /exited with code 2.*no-such-folder/);
  }
  const server = 'exec = ["sleep", "60"]';
  await using proxy = await openProxy({ server, tool: "timeout_seconds = 1" });
  assert.equal((await proxy.call("pid")).status, "timeout");
});

Deno.test("an endless line is not buffered for ever", () => {
  const [lines, chunk] = [messageLines(), new Uint8Array(MAX_MESSAGE_BYTES / 4).fill(120)];
  for (let i = 0; i < 4; i++) assert.deepEqual(lines.add(chunk), []);
  assert.throws(() => lines.add(chunk), /64 MiB/);
});

Deno.test("every page of a server's tools is listed", async () => {
  using project = tempProject();
  const list = (argv: string[]) =>
    listServerTools(
      { launch: { argv, projectRoot: project.dir, extraPath: [], env: {} } },
      project.dir,
    );
  const tools = await list(scriptedServer(project.path("log")));
  assert.deepEqual(tools.map(({ name }) => name), ["first", "second"]);
  await assert.rejects(list(["false"]), { code: "io_error", message: /exited with code 1/ });
});
