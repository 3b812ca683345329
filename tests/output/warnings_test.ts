import assert from "node:assert/strict";
import * as fc from "fast-check";
import { assertUnreadable, latin1, read, results } from "./support.ts";

async function warned(section, output, options = {}) {
  const { status, error, results, warnings } = await read(section, output, options);
  assert.equal(status, "success", error);
  return [results.parsed_output ?? results.raw_output ?? results, warnings.join("\n")];
}

Deno.test("a repeated key or column keeps its value under a numbered name", async () => {
  const same = [
    ["json", '[{"id":"1","id" : "2","i\\u0064":"3"}]'],
    ["jsonl", '{"id":"1","id":"2","id":"3"}\n'],
    ["csv", "id,id,id\n1,2,3\n"],
  ];
  for (const [format, text] of same) {
    const [value, warnings] = await warned(format, text);
    assert.deepEqual(value, [{ id: "1", id_2: "2", id_3: "3" }]);
    assert.match(warnings, /'id' is repeated.*'id_2'.*\n.*'id_3'\.$/);
  }
});

Deno.test("a renamed key takes no other's name, and loses no digits", async () => {
  const [value] = await warned("json", '{"a":{"b":1,"b":9007199254740993},"a":2,"a_2":3}');
  assert.deepEqual(value, { a: { b: 1, b_2: "9007199254740993" }, a_3: 2, a_2: 3 });
});

Deno.test("JSON that repeats no key gives no warning, whatever its strings hold", () => {
  const text = fc.string({ unit: fc.constantFrom(...'a":\\{}, ') });
  const value = fc.array(fc.dictionary(text, fc.oneof(text, fc.dictionary(text, text))));
  return fc.assert(
    fc.asyncProperty(value, fc.nat(2), async (given, indent) => {
      const json = JSON.stringify(given, null, indent);
      assert.deepEqual(await warned("json", json), [JSON.parse(json), ""]);
    }),
    { seed: 2 },
  );
});

Deno.test("warnings are few, however many the faults", async () => {
  const lines = Array.from({ length: 50 }, (_, n) => `{"k${n}":1,"k${n}":2}\n`.repeat(2));
  assert.equal((await read("jsonl", lines.join(""))).warnings.length, 10);
});

Deno.test("a record lost to the cut is warned of, and so is a select that counts the rest", async () => {
  const cut = { truncated: true };
  assert.deepEqual(await warned("jsonl", "1\n2\n", cut), [[1, 2], ""]);
  for (const [format, text] of [["jsonl", "1\n2"], ["csv", "a\n1\n2"], ["csv", 'a\n1\n"2\n']]) {
    const [count, warnings] = await warned({ format, select: "length(parsed_output)" }, text, cut);
    assert.equal(count, 1);
    assert.match(warnings, /^select saw only.*\nThe last record was cut short/);
  }
});

Deno.test("bytes that are not text are replaced with a warning, or refused with the cure", async () => {
  const [text, warning] = await warned("text", latin1("caf\xe9"));
  assert.equal(text, "caf\ufffd");
  assert.match(warning, /not valid UTF-8.*name the encoding/);
  assert.deepEqual(await warned("text", "a real \ufffd"), ["a real \ufffd", ""]);
  for (const [format, output] of [["csv", "a\ncaf\xe9\n"], ["json", '[\n{"a":"caf\xe9"}]']]) {
    await assertUnreadable(format, latin1(output), /line 2 .*encoding = "windows-1252"/);
    const [value, warnings] = await warned({ format, invalid_bytes: "replace" }, latin1(output));
    assert.deepEqual([value, warnings], [[{ a: "caf\ufffd" }], warning]);
  }
});

Deno.test("binary output that is read as text is called so", async () => {
  const kinds = {
    "\x89PNG\r\n": /image.png.*format = "binary"/,
    "PK\x03\x04": /zip/,
    "\xfe\0a": /binary/,
    "a\0\0\0": /binary/,
  };
  for (const [bytes, why] of Object.entries(kinds)) {
    assert.match((await warned("text", latin1(bytes)))[1], why);
  }
  assert.deepEqual(await warned("text", "one\0two\0"), ["one\0two\0", ""]);
});

Deno.test("a page is read in the encoding that it declares", async () => {
  const heads = [
    '<meta charset="windows-1252">',
    "<!-- <meta charset=koi8-r> --><META http-equiv=Content-Type content='text/html; charset=ISO-8859-1'>",
    '<?xml version="1.0" encoding="cp1252"?>',
  ];
  for (const head of heads) {
    assert.deepEqual(await warned("text", latin1(`${head}\x80 \x93\xe9\x94`)), [
      `${head}€ “é”`,
      "",
    ]);
    assert.deepEqual(await warned("text", `${head}é`), [`${head}é`, ""], "it was converted");
  }
  const japanese = await results("text", latin1("<meta charset=shift_jis>\x93\xfa\x96\x7b"));
  assert.ok(japanese.raw_output.endsWith("日本"));
});

Deno.test("a database's name for UTF-8 is understood", async () => {
  assert.deepEqual(await results("json", '{"a":"😀"}', { charset: "utf8mb4" }), { a: "😀" });
});

Deno.test("records that end in NUL are neither taken for UTF-16 nor cleaned of escapes", async () => {
  const section = { format: "lines", pattern: "(?P<name>.+)", lines: { separator: "\0" } };
  const names = ["a", "b", "\x1b[1mc"];
  const [value] = await warned(section, names.map((name) => `${name}\0`).join(""));
  assert.deepEqual(value, names.map((name) => ({ name })));
});
