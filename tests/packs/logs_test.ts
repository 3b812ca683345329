import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { type PackBench, testPack } from "./file_bench.ts";

const path = "app.log";
const texts = ({ lines }) => lines.map(({ text }) => text);
const counts = ({ values }) => values.map(({ value, count }) => `${count} ${value}`);

function rotate({ write, dir, project }: PackBench) {
  write("app.log.10.gz", gzipSync("error ten\n"));
  write("app.log.2.gz", gzipSync("before\nError two\nafter"));
  write("app.log.1", "fine\r\n\nerror one\r\n");
  write("app.log", "-first\nerror now\n");
  write("app.log-20240101.gz", gzipSync("error dated\n"));
  write("app.log.bak", "error in another file\n");
  Deno.symlinkSync(project.write("outside", "error outside the root\n"), `${dir}/app.log.3`);
}

testPack("logs", ["grep", "awk", "gzip", "sort"], {
  async "count reads the rotated copies, oldest first"(bench) {
    rotate(bench);
    const { results, dir } = bench;
    assert.deepEqual(await results("count", { path, pattern: "^error" }), {
      total: 4,
      files: [["-20240101.gz", 1], [".10.gz", 1], [".2.gz", 0], [".1", 1], ["", 1]]
        .map(([suffix, count]) => ({ file: `${dir}/app.log${suffix}`, count })),
    });
    const total = async (args) => (await results("count", { path, ...args })).total;
    assert.equal(await total({}), 9);
    assert.equal(await total({ pattern: "error", ignore_case: true }), 5);
    assert.equal(await total({ pattern: "-f", rotated: false }), 1);
    assert.equal(await total({ path: `${dir}/app.log.2.gz` }), 3);
    assert.equal(await total({ pattern: "file|gz|log" }), 0);
  },

  async "search gives context from the same file only"(bench) {
    rotate(bench);
    const search = (args) => bench.results("search", { path, ...args });
    const file = `${bench.dir}/app.log.2.gz`;
    assert.deepEqual(await search({ pattern: "two", context: 3 }), {
      total: 1,
      files_read: 5,
      lines: ["before", "Error two", "after"]
        .map((text, index) => ({ file, line: index + 1, match: index === 1, text })),
    });
    assert.deepEqual(texts(await search({ pattern: "error", limit: 2 })), [
      "error one",
      "error now",
    ]);
    assert.deepEqual(await search({ pattern: "nothing" }), { total: 0, files_read: 5, lines: [] });
  },

  async "search agrees with a plain reading"({ results, write }) {
    const cases = fc.record({
      lines: fc.array(fc.constantFrom("hit", "a", "b", "1:c", "--"), {
        minLength: 9,
        maxLength: 40,
      }),
      context: fc.nat(3),
      limit: fc.integer({ min: 1, max: 4 }),
      keep: fc.constantFrom("newest", "oldest"),
    });
    const agrees = fc.asyncProperty(cases, async ({ lines, ...args }) => {
      write(path, lines.join("\n"));
      const hits = [...lines.keys()].filter((index) => lines[index] === "hit");
      const kept = args.keep === "newest" ? hits.slice(-args.limit) : hits.slice(0, args.limit);
      const found = await results("search", { path, pattern: "hit", ...args });
      assert.deepEqual([found.total, found.lines.map(({ line, text }) => [line - 1, text])], [
        hits.length,
        [...lines.entries()].filter(([at]) =>
          kept.some((hit) => Math.abs(hit - at) <= args.context)
        ),
      ]);
    });
    await fc.assert(agrees, { seed: 1, numRuns: 20 });
  },

  async "span reads the usual forms of time"({ results, write }) {
    const forms = [
      (day, time) => `${day}T${time}.120+01:00 web`,
      (day, time) => `{"time":"${day} ${time}"}`,
      (day, time) => `${day.replaceAll("-", "/")} ${time} [error]`,
      (day, time) => `::1 - - [${day < "2025" ? "31/Dec/2024" : "01/Jan/2025"}:${time} +0000]`,
      (day, time) => `${day < "2025" ? "Dec 31" : "Jan  1"} ${time} host sshd[7]:`,
    ];
    for (const form of forms) {
      const lines = [
        form("2024-12-31", "23:58:59"),
        form("2024-12-31", "23:59:00"),
        "    at a stack frame",
        form("2025-01-01", "00:00:59"),
        form("2025-01-01", "00:01:00"),
      ];
      const changed = new Date("2025-01-15");
      Deno.utimeSync(write(path, lines.join("\n")), changed, changed);
      const span = { path, since: "2024-12-31T23:59", until: "2025-01-01 00:01:00" };
      assert.deepEqual(texts(await results("span", span)), lines.slice(1, 4));
      const page = await results("span", { ...span, skip: 1, limit: 1 });
      assert.deepEqual([page.total, page.lines.map(({ line }) => line)], [3, [3]]);
      assert.equal((await results("count", { path, since: "2025-01-01" })).total, 2);
    }
  },

  async "top counts a field, what follows a text, or whole lines"({ results, write }) {
    write(
      path,
      [
        'took 12 ms user=ann, {"path": "/a b\\"c"} /x?1',
        'took 3400 ms user=ann, {"path": "/a b\\"c"} /x?2',
        'took 7 s user=bob {"path":7} - - /y',
        "other",
      ].join("\n"),
    );
    const top = (args) => results("top", { path, ...args });
    assert.deepEqual(await top({ after: "user=" }), {
      values: [{ value: "ann", count: 2 }, { value: "bob", count: 1 }],
      ...{ total: 4, without_value: 1, distinct: 2, files_read: 1 },
    });
    assert.deepEqual(counts(await top({ after: '"path":' })), ['2 /a b\\"c', "1 7"]);
    assert.deepEqual(counts(await top({ field: 8, strip_query: true })), ["2 /x", "1 /y"]);
    assert.match(counts(await top({ limit: 1 })).join(), /^2 took # ms .*\?#$/);
    assert.deepEqual((await top({ pattern: "nothing" })).values, []);
  },

  async "top takes addresses and hashes for numbers"({ results, write }) {
    write(path, "192.0.2.7 lost job ab12f in 0 s\n10.1.1.200 lost job 9c0de in 15 s\n");
    assert.deepEqual(counts(await results("top", { path })), ["2 #.#.#.# lost job # in # s"]);
  },

  async "top stays exact past what it holds in memory"({ results, write }) {
    const lines = Array.from({ length: 200_000 }, (_, n) => n % 1000 ? `${n}` : "1e3");
    write(path, lines.join("\n"));
    const top = await results("top", { path, field: 1, limit: 2 });
    assert.deepEqual([counts(top), top.total, top.distinct], [
      ["200 1e3", "1 1"],
      200_000,
      199_801,
    ]);
  },

  async "what may be wrong is an error or a warning"({ results, fails, write }) {
    write(path, Buffer.from(`café\n${"x".repeat(5000)}\nnul\0byte\n`, "latin1"));
    assert.deepEqual(texts(await results("search", { path, pattern: "caf" }, /U\+FFFD/)), [
      "caf\ufffd",
    ]);
    assert.equal(texts(await results("search", { path, pattern: "x" }, /cut/))[0].length, 1000);
    assert.equal((await results("count", { path, pattern: "byte" })).total, 1);
    await fails("count", { path, pattern: String.raw`\d+` }, /write \[0-9\]/);
    await fails("count", { path, pattern: "(" }, /Unmatched/);
    await fails("span", { path, since: "2025-01-01" }, /no line has a time/);
    write("app.log.1", "2025-01-01 00:00:00 start\n");
    assert.equal((await results("span", { path, since: "2025-01-01" }, /left out/)).total, 1);
    write("app.log.2.gz", gzipSync("2025-01-01 00:00:00 cut short\n").subarray(0, -8));
    for (const since of ["", "2025-01-01"]) {
      await fails("count", { path, since }, /app\.log\.2\.gz/);
    }
  },
});
