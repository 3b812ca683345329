/** The main paths, with each official client over each transport. */
import assert from "node:assert/strict";
import { APPROVE, CLIENTS, DECLINE } from "../support/mcp_client.ts";
import { eventually, isAlive } from "../support/project.ts";
import { connectOver, gone, manifest, serveProject } from "./serve_fixture.ts";

const NUMBERS = Array.from({ length: 200_000 }, (_, n) => `${n + 1}\n`).join("");

for (const transport of ["stdio", "http"]) {
  for (const client of CLIENTS) {
    Deno.test(`the ${client} client over ${transport}`, async (t) => {
      using project = serveProject();
      let answer = APPROVE;
      const onElicit = () => answer();
      await using mcp = await connectOver(transport, project, ["--watch"], { client, onElicit });

      await t.step("lists and calls", async () => {
        if (client !== "sdk1") {
          const revision = client === "2026" ? "2026-07-28" : "2025-11-25";
          assert.equal(mcp.client.getNegotiatedProtocolVersion(), revision);
        }
        const own = ["toolclad_read_result", "toolclad_wait_job", "toolclad_cancel_job"];
        const names = (await mcp.tools()).map(({ name }) => name);
        assert.deepEqual(names, ["count", "echo", "hold", "mark", ...own]);
        const reply = await mcp.call("echo", { word: "hello" });
        assert.equal(reply.data.results.raw_output, "hello\n");
        assert.deepEqual(JSON.parse(reply.text), reply.data);
        assert.ok(!reply.isError);
      });

      await t.step("is refused in words", async () => {
        const reply = await mcp.call("echo", { word: "a;b" });
        assert.deepEqual([reply.isError, reply.data], [true, undefined]);
        assert.match(reply.text, /^Refused \(invalid_arguments\): .*word/s);
      });

      await t.step("approves once, then declines", async () => {
        assert.equal((await mcp.call("mark", { word: "one" })).data.status, "success");
        assert.match(mcp.prompts[0], /bin\/mark one/);
        answer = DECLINE;
        assert.match((await mcp.call("mark", { word: "one" })).text, /declined/);
        answer = () => ({ action: "accept", content: { approve: false } });
        assert.match((await mcp.call("mark", { word: "one" })).text, /declined/);
        assert.deepEqual([project.marks(), mcp.prompts.length], [["one"], 3]);
      });

      await t.step("hears of progress, then cancels", async () => {
        const stop = new AbortController();
        const notices = [];
        const onprogress = (notice) => notices.push(notice);
        const call = mcp.call("hold", { word: "a" }, { signal: stop.signal, onprogress });
        const pid = await project.holding("a");
        await eventually(() => notices.some(({ message }) => /^running/.test(message)));
        stop.abort();
        await assert.rejects(call);
        await gone(pid);
      });

      await t.step("cancels a call that has sent nothing yet", async () => {
        const stop = new AbortController();
        const call = mcp.call("hold", { word: "b" }, { signal: stop.signal });
        const pid = await project.holding("b");
        stop.abort();
        await assert.rejects(call);
        await gone(pid);
      });

      await t.step("pages a large result", async () => {
        const { data, text } = await mcp.call("count", { to: 200_000 });
        assert.deepEqual(JSON.parse(text), data);
        assert.deepEqual([data.results, data.result_bytes], [undefined, NUMBERS.length]);
        assert.match(data.preview.head, /^1\n2\n/);
        assert.match(data.preview.tail, /\n200000\n$/);
        const { result_handle } = data;
        let read = "";
        for (let offset = 0; offset !== undefined;) {
          const page = await mcp.call("toolclad_read_result", { result_handle, offset });
          assert.ok(page.text.length <= 48 * 1024);
          [read, offset] = [read + page.data.text, page.data.next_offset];
        }
        assert.ok(read === NUMBERS);
      });

      await t.step("sees a reload", async () => {
        project.write("tools/new.clad.toml", manifest("new", ["echo", "fresh"]));
        await eventually(mcp.listChanges, "the announcement");
        assert.ok((await mcp.tools()).some(({ name }) => name === "new"));
        assert.equal((await mcp.call("new")).data.results.raw_output, "fresh\n");
      });

      assert.deepEqual(mcp.logs().filter(({ level }) => level === "error"), []);
    });

    Deno.test(`the ${client} client over ${transport} finishes one job and cancels another`, async () => {
      using project = serveProject();
      await using mcp = await connectOver(transport, project, ["--job-after", "0.1"], { client });
      const kept = await mcp.call("hold", { word: "a" });
      const dropped = await mcp.call("hold", { word: "b" });
      assert.deepEqual([kept.data.status, kept.isError], ["running", undefined]);
      const pids = [await project.holding("a"), await project.holding("b")];

      const { job_handle } = dropped.data;
      assert.equal((await mcp.call("toolclad_wait_job", { job_handle })).data.status, "running");
      const cancelled = await mcp.call("toolclad_cancel_job", { job_handle });
      assert.deepEqual([cancelled.isError, cancelled.data.status], [true, "error"]);
      assert.deepEqual(pids.map(isAlive), [true, false]);

      project.release("a");
      assert.equal((await mcp.finish(kept)).data.results.raw_output, "holding a\nreleased\n");
    });
  }
}
