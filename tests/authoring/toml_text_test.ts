import assert from "node:assert/strict";
import * as fc from "fast-check";
import { tomlComment, tomlKey, tomlString, tomlTable } from "../../src/authoring/toml_text.ts";
import { visibleLines } from "../../src/core/text.ts";
import { parseToml } from "../../src/core/toml/parse.ts";

const read = (text: string) => JSON.parse(JSON.stringify(parseToml({ text }, "invalid_manifest")));
const awkward = fc.constantFrom(..."\"'\\\n\r\t\0\x1b\x7f\u202e\u2028#[]=. é😀\u{e0041}");
const anyText = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: awkward }));

Deno.test("any text reads back the same, and hides nothing", () => {
  fc.assert(
    fc.property(anyText, anyText, (key, value) => {
      const text = `${tomlComment(value)}\n${tomlTable(["t", key], { [key]: [value, { value }] })}`;
      assert.deepEqual(read(text), { t: { [key]: { [key]: [value, { value }] } } });
      assert.equal(visibleLines(text), text);
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("text is written as a person would write it", () => {
  assert.equal(tomlString("\\d+"), "'\\d+'");
  assert.equal(tomlString("it's café"), `"it's café"`);
  assert.equal(tomlString("\ud800"), '"\\ufffd"');
  assert.equal(tomlKey("args", "a.b"), 'args."a.b"');
  assert.equal(tomlComment("one\n\ntwo"), "# one\n#\n# two");
  assert.ok(tomlComment("word ".repeat(60)).split("\n").every((line) => line.length <= 100));
  assert.equal(tomlTable(["t"], { a: undefined, b: 1e21, c: 0.5 }), "[t]\nb = 1e+21\nc = 0.5");
});
