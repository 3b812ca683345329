import assert from "node:assert/strict";
import { assertUnreadable, read, results, rows } from "./support.ts";

Deno.test("yaml: one document is its value, and several are a list", async () => {
  assert.deepEqual(await results("yaml", "---\r\na: [1, -2.5, true, ~]\r\nb: |\r\n  x\r\nc:\r\n"), {
    a: [1, -2.5, true, null],
    b: "x\n",
    c: null,
  });
  assert.deepEqual(await rows("yaml", "- a\n"), ["a"]);
  assert.deepEqual(await rows("yaml", "a: 1\n---\n# none\n---\nb: 2\n---\n"), [{ a: 1 }, { b: 2 }]);
  assert.equal(await rows("yaml", "# nothing\n"), null);
});

Deno.test("yaml: nothing is rounded or retyped", async () => {
  const output = "id: 9007199254740993\nmode: 0644\non: no\nat: 2025-01-31\nmost: .inf\n1.10: x\n";
  const expected = {
    id: "9007199254740993",
    mode: "0644",
    on: "no",
    at: "2025-01-31",
    most: ".inf",
    "1.10": "x",
  };
  assert.deepEqual(await results("yaml", output), expected);
  assert.deepEqual(Object.keys(await results("yaml", "__proto__: 1")), ["__proto__"]);
  const tagged = await read("yaml", "a: !Ref b\nc: !!binary aGk=\nd: !!str 1\n");
  assert.deepEqual(tagged.results, { a: "b", c: "aGk=", d: "1" });
  assert.match(tagged.warnings[0], /'!Ref'/);
});

Deno.test("yaml: anchors and merges", async () => {
  const output = "a: &x {p: &n 1, q: 2}\nb: {q: &n 3, <<: *x}\nc: *n\n";
  assert.deepEqual(await results("yaml", output), { a: { p: 1, q: 2 }, b: { q: 3, p: 1 }, c: 3 });
});

Deno.test("yaml: faults name their line, and growth is bounded", async () => {
  await assertUnreadable("yaml", "a: 1\nb: [\n", /line \d/);
  await assertUnreadable("yaml", "a: 1\n'a': 2\n", /line 2: the key 'a' is repeated/);
  await assertUnreadable("yaml", "[a]: 1\n", /a key is a list or a map/);
  await assertUnreadable("yaml", "a: *b\n", /no anchor/);
  await assertUnreadable("yaml", "a: &a [*a]\n", /nest deeper/);
  await assertUnreadable("yaml", `${"[".repeat(300)}${"]".repeat(300)}`, /nest deeper/);
  await assertUnreadable("yaml", `[${"1,".repeat(300_001)}]`, /more than 300000 lines/);
  const levels = [...Array(12).keys()].map((n) => `- &a${n + 1} [${`*a${n},`.repeat(9)}]`);
  await assertUnreadable("yaml", `- &a0 x\n${levels.join("\n")}`, /aliases/);
});

Deno.test("yaml: text takes the schema's types", async () => {
  const section = { format: "yaml", schema: { properties: { port: { type: "integer" } } } };
  assert.deepEqual(await results(section, 'port: "80"\nzip: "021"'), { port: 80, zip: "021" });
});

Deno.test("yaml: a cut document is never given as a whole one", async () => {
  const cut = { truncated: true };
  await assertUnreadable("yaml", "---\na: 1\nb: 2\n", /max_bytes/, cut);
  assert.deepEqual(await rows("yaml", "a: 1\n---\nb: 2\n", cut), [{ a: 1 }]);
});
