import assert from "node:assert/strict";
import * as fc from "fast-check";
import { assertUnreadable, latin1, results, rows, utf16le, utf8 } from "./support.ts";

Deno.test("text is kept exactly, escapes included", async () => {
  assert.deepEqual(await results("text", " \x1b[1ma\r\n"), { raw_output: " \x1b[1ma\r\n" });
});

Deno.test("a JSON object is the result, and any other value is wrapped", async () => {
  assert.deepEqual(await results("json", '{"a":1}'), { a: 1 });
  assert.deepEqual(await results("json", "[1]"), { parsed_output: [1] });
  assert.deepEqual(await results("json", "false"), { parsed_output: false });
});

Deno.test("empty output is an empty result", async () => {
  assert.equal(await rows("json", " \n"), null);
  assert.deepEqual(await rows("jsonl", ""), []);
  assert.deepEqual(await rows("csv", ""), []);
  assert.deepEqual(await results("xml", ""), { raw_output: "" });
});

Deno.test("numbers that a double cannot hold keep their digits", async () => {
  assert.deepEqual(await results("json", '{"id":9007199254740993}'), { id: "9007199254740993" });
  const text = String.raw`[-9007199254740993,9007199254740991,1e30,1e999,0.12345678901234567,
    "\\","\"9007199254740993","\u00229007199254740993"]`;
  const inString = '"9007199254740993';
  assert.deepEqual(await rows("json", text), [
    ...["-9007199254740993", 9007199254740991, 1e30, "1e999", 0.12345678901234567],
    ...["\\", inString, inString],
  ]);
});

Deno.test("a big integer changes nothing else in a document", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.integer())), async (v) => {
      const parsed = await rows("json", `[${JSON.stringify(v)},12345678901234567890]`);
      assert.deepEqual(parsed, [v, "12345678901234567890"]);
    }),
    { seed: 1 },
  ));

Deno.test("nesting is limited, and the limit is named", async () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  assert.equal(JSON.stringify(await rows("json", nested(256))), nested(256));
  await assertUnreadable("json", nested(257), /limit of 256/);
  await assertUnreadable("jsonl", nested(100_000), /line 1.*limit of 256/);
});

Deno.test("keys named like Object's own members are data", async () => {
  const text = '{"__proto__":{"polluted":1},"constructor":2}';
  assert.equal(JSON.stringify(await results("json", text)), text);
  assert.equal({}.polluted, undefined);
});

Deno.test("JSON Lines skips blank lines and names a bad one", async () => {
  assert.deepEqual(await rows("jsonl", '{"a":1}\r\n\r\n  \n2'), [{ a: 1 }, 2]);
  await assertUnreadable("jsonl", "1\n\nnope\n", /line 3/);
});

Deno.test("truncation costs JSON Lines one record, and is named for JSON", async () => {
  assert.deepEqual(await rows("jsonl", "1\n2\n34", { truncated: true }), [1, 2]);
  assert.deepEqual(await rows("jsonl", utf8('1\n"é').slice(0, -1), { truncated: true }), [1]);
  await assertUnreadable("json", '{"a":', /max_bytes/, { truncated: true });
});

Deno.test("terminal escapes are removed before parsing", async () => {
  const text = '\x1b]0;title\x07\x1b[1;39m{\x1b[0m"a"\x1b(B:\x1b]8;;x\x1b\\1}\x1b[?25h';
  assert.deepEqual(await results("json", text), { a: 1 });
});

Deno.test("byte order marks and a charset decide the encoding", async () => {
  for (const bytes of [utf8('\ufeff"é"'), utf16le('\ufeff"é"'), utf16le('"é"')]) {
    assert.equal(await rows("json", bytes), "é");
  }
  assert.equal(await rows("json", Buffer.from(utf16le('\ufeff"é"')).swap16()), "é");
  assert.equal(await rows("json", latin1('"é"'), { charset: "ISO-8859-1" }), "é");
  assert.equal((await results("text", latin1("é"), { charset: "latin1" })).raw_output, "é");
  assert.equal((await results("text", "é", { charset: "nonsense" })).raw_output, "é");
  await assertUnreadable("json", latin1('[\n"é"]'), /line 2 is not valid UTF-8/);
  await assertUnreadable("json", "1", /'nonsense' is not supported/, { charset: "nonsense" });
});

Deno.test("a replacement character that the tool wrote is kept, and is no fault", async () => {
  assert.deepEqual(await rows("json", '["\ufffd"]'), ["\ufffd"]);
  assert.deepEqual(await rows("jsonl", '"\ufffd"\n'), ["\ufffd"]);
});
