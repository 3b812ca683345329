import assert from "node:assert/strict";
import { assertUnreadable, compile, rows } from "./support.ts";

const COUNTS = { format: "lines", pattern: " *(?P<count>\\d+)(?: (?P<name>.*))?" };

Deno.test("lines: a record from each line's named groups", async () => {
  assert.deepEqual(await rows(COUNTS, "  07 a b \r\n\n \n3"), [
    { count: "07", name: "a b " },
    { count: "3", name: null },
  ]);
  assert.deepEqual(await rows(COUNTS, ""), []);
});

Deno.test("lines: a line that does not match as a whole is an error, unless skipped", async () => {
  const output = "1 a\ntotal 1\n2x\n";
  await assertUnreadable(COUNTS, output, /line 2 does not match.*set skip.*'total 1'/);
  await assertUnreadable({ ...COUNTS, lines: { skip: "total .*" } }, output, /line 3/);
  assert.deepEqual(await rows({ ...COUNTS, lines: { skip: ".*" } }, output), [
    { count: "1", name: "a" },
  ]);
});

Deno.test("lines: another separator keeps line ends and spaces", async () => {
  const section = { format: "lines", pattern: "(?s)(?P<name>.*)", lines: { separator: "\0" } };
  const names = async (output, options = {}) =>
    (await rows(section, output, options)).map(({ name }) => name);
  assert.deepEqual(await names("a\nb\r\0 \0c\0"), ["a\nb\r", " ", "c"]);
  assert.deepEqual(await names("ab\0cd\0e\nf", { truncated: true }), ["ab", "cd"]);
});

Deno.test("lines: groups take the schema's types, and a cut line is dropped", async () => {
  const items = { properties: { count: { type: "integer" } } };
  const section = { ...COUNTS, schema: { properties: { parsed_output: { items } } } };
  assert.deepEqual(await rows(section, "07 1\n12", { truncated: true }), [{ count: 7, name: "1" }]);
});

Deno.test("lines: the pattern is checked at load", () => {
  assert.match(compile({ format: "lines" }).faults["output.format"], /needs 'output.pattern'/);
  assert.match(compile({ ...COUNTS, pattern: "(.*)" }).faults["output.pattern"], /no named group/);
  assert.match(compile({ ...COUNTS, pattern: "(" }).faults["output.pattern"], /not a valid/);
  assert.match(compile({ ...COUNTS, lines: { skip: "[" } }).faults["output.lines.skip"], /valid/);
});
