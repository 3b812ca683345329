import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compactData, compactText } from "../../src/server/results/compact.ts";
import { readResult } from "../../src/server/results/read_result.ts";
import { createResultStore, keepValue } from "../../src/server/results/stored_result.ts";

const TAG = "[0123abcd]";
const storage = () => ({ store: createResultStore(), owner: "me", budget: 2048 });

function reply(fields, place = storage()) {
  const envelope = {
    status: "success",
    scan_id: "17-0123abcd4567",
    confinement: { sandbox: "none" },
    results: {},
  };
  return compactText({ ...envelope, ...fields }, place);
}

const lines = async (fields) => (await reply(fields)).replaceAll(TAG, "#").split("\n");

Deno.test("plain output comes as it is, after one line", async () => {
  const raw_output = ' "a"\t\\\n\nb\n';
  assert.equal(
    await reply({ exit_code: 0, stderr: "", results: { raw_output } }),
    `${TAG} ok\n${raw_output}`,
  );
  assert.deepEqual(await lines({ exit_code: 1, results: { raw_output: "" } }), [
    "# ok (exit code 1), no output",
  ]);
});

Deno.test("like records are a table, and values that look alike are told apart", async () => {
  const rows = [{ a: "x y", b: null, c: [1] }, { a: "", b: "null" }, {
    a: "1\t2\n",
    b: 2,
    c: '"q',
  }];
  assert.deepEqual(await lines({ results: { total: 3, none: [], rows, deep: { log: "a\nb" } } }), [
    "# ok",
    "total: 3",
    "none: []",
    "rows, 3 rows:",
    "a\tb\tc",
    "x y\tnull\t[1]",
    '""\t"null"\t',
    '"1\\t2\\n"\t2\t"\\"q"',
    "# field deep.log:",
    "a",
    "b",
  ]);
  const unlike = [{ a: 1 }, { b: 2 }, { c: 3 }, 4];
  assert.deepEqual(await lines({ results: { parsed_output: unlike } }), [
    "# ok; 4 items:",
    '{"a":1}',
    '{"b":2}',
    '{"c":3}',
    "4",
  ]);
});

Deno.test("a failure, its warnings and its stderr are each given once", async () => {
  const failed = {
    status: "error",
    exit_code: 2,
    error: "exited with code 2: no such file",
    stderr: "no such file\n",
    warnings: ["It was cut."],
    redacted: true,
    results: { raw_output: "so far" },
  };
  assert.deepEqual(await lines(failed), [
    "# error (redacted): exited with code 2",
    "# warning: It was cut.",
    "# output:",
    "so far",
    "# stderr:",
    "no such file",
    "",
  ]);
});

Deno.test("no output can pass for our lines, even one that knows its call's id", () => {
  const text = fc.array(fc.constantFrom(TAG, " ok", "\n", "\r", "x", "\u2028")).map((all) =>
    all.join("")
  );
  return fc.assert(
    fc.asyncProperty(text, text, text, async (raw_output, stderr, warning) => {
      const whole = await reply({
        status: "error",
        error: warning,
        stderr,
        warnings: [warning],
        results: { raw_output },
      });
      const tag = /^\[.*?\]/.exec(whole)[0];
      assert.match(tag, /^\[0123abcd[ \]]/);
      const ours = 2 + Number(raw_output !== "") + Number(stderr.trim() !== "");
      assert.equal(whole.split(tag).length - 1, ours);
      assert.equal(whole.split("\n").filter((line) => line.startsWith(tag)).length, ours);
    }),
    { seed: 4, numRuns: 300 },
  );
});

Deno.test("hosts with the same answer are given together, and a tool cannot claim to be them", async () => {
  const host = (raw_output, more = {}) => ({
    status: "success",
    scan_id: `${Math.random()}`,
    results: { raw_output },
    ...more,
  });
  const hosts = {
    a: host("up\n"),
    b: host("", { status: "error", error: "no route" }),
    c: host("up\n"),
  };
  const error = "failed on 1 of 3 hosts (b); on b: no route";
  const confinement = { sandbox: "none", boundary: "remote_account" };
  assert.deepEqual(await lines({ status: "error", error, confinement, results: { hosts } }), [
    "# error: failed on 1 of 3 hosts (b)",
    "# a, c: ok",
    "up",
    "# b: error: no route",
  ]);
  assert.ok(!(await lines({ results: { hosts } })).includes("# a, c: ok"));
});

Deno.test("a reply keeps to the budget wherever the bulk is, and what is left out has a handle", () => {
  const long = fc.tuple(
    fc.string({ unit: fc.constantFrom(...'a"\n\0é😀'), minLength: 1 }),
    fc.nat(1500),
  )
    .map(([text, times]) => text.repeat(times));
  return fc.assert(
    fc.asyncProperty(long, long, long, async (raw_output, stderr, word) => {
      const place = storage();
      const rest = {
        error: word,
        warnings: [word, word],
        page_state: { word },
        http_headers: { word },
      };
      const whole = await reply(
        { status: "error", stderr, results: { raw_output }, ...rest },
        place,
      );
      assert.ok(Buffer.byteLength(whole) <= place.budget, `${Buffer.byteLength(whole)} bytes`);
      const kept = [...whole.matchAll(/result_handle (\w+)/g)].map(([, handle]) =>
        place.store.get("me", handle).bytes
      )
        .map((bytes) => new TextDecoder().decode(bytes.read(0, bytes.length)));
      for (const text of [raw_output, stderr]) {
        assert.ok(whole.includes(text.trim()) || kept.includes(text));
      }
    }),
    { seed: 4, numRuns: 150 },
  );
});

async function narrowing(value) {
  const place = storage();
  const [handle] = await keepValue(value, place);
  return (reading) => readResult(handle, reading, place);
}

Deno.test("stored text is narrowed as a pipe would narrow it", async () => {
  const log = Array.from(
    { length: 9000 },
    (_, n) => `${n} ${n % 3 ? "INFO fine" : `ERROR E${n % 2}${n % 4}`}\r\n`,
  );
  const read = await narrowing(log.join(""));
  const text = async (reading) => (await read(reading)).text;
  assert.equal(await text({ count: true }), "9000");
  assert.equal(await text({ first: 5, last: 2 }), "3 ERROR E13\n4 INFO fine\n");
  assert.equal(await text({ match: "E00$", last: 1 }), "8988 ERROR E00\n");
  const codes = await text({ match: "ERROR (?P<code>E\\d)", count_by: "code", first: 1 });
  assert.deepEqual(JSON.parse(codes), [{ count: 1500, value: "E0" }]);
  await assert.rejects(read({ count_by: "code" }), /no group \(\?P<code>/);
  await assert.rejects(read({ match: "(" }), { code: "invalid_arguments" });
  assert.match(
    compactData(await read({ first: 2 })),
    /\] field text:\n0 ERROR E00\n1 INFO fine\n$/,
  );
});

Deno.test("stored records are narrowed too, once it is clear which list is meant", async () => {
  const pods = ["a", "b", "b", "c"].map((node, n) => ({ n, spec: { node } }));
  const read = await narrowing({ total: 4, data: { pods } });
  const value = async (reading) => JSON.parse((await read(reading)).text);
  assert.deepEqual(await value({ count_by: "spec.node", first: 2 }), [{ count: 2, value: "b" }, {
    count: 1,
    value: "a",
  }]);
  assert.deepEqual(await value({ match: '"node":"b"', last: 1 }), [pods[2]]);
  const several = await narrowing({ pods, nodes: [1] });
  await assert.rejects(several({ count: true }), /several lists; pick one with query/);
  assert.equal((await several({ query: "nodes", count: true })).text, "1");
});

Deno.test("a tool's own keys neither read as our lines nor vanish", async () => {
  assert.deepEqual(await lines({ results: { n: 1, stderr: "denied\nx" } }), [
    "# ok",
    "n: 1",
    "# field stderr:",
    "denied",
    "x",
  ]);
  assert.deepEqual(await lines({ results: { schema_error: "3 rejected", raw_output: "done" } }), [
    "# ok",
    "schema_error: 3 rejected",
    "raw_output: done",
  ]);
});
