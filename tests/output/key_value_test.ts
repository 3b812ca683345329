import assert from "node:assert/strict";
import { assertUnreadable, compile, results, rows } from "./support.ts";

const withKeys = (keyvalue) => ({ format: "keyvalue", keyvalue });
const MANY = withKeys({ records: "many" });

Deno.test("keyvalue: one record, with either separator", async () => {
  assert.deepEqual(await results("keyvalue", "Id=a.service\r\nEnv=A=1 B: 2\r\nEmpty=\r\n"), {
    Id: "a.service",
    Env: "A=1 B: 2",
    Empty: "",
  });
  assert.deepEqual(await results("keyvalue", "Model name:   x=1\ncpu MHz\t\t: 02.5\nUrl:h://a"), {
    "Model name": "x=1",
    "cpu MHz": "02.5",
    Url: "h://a",
  });
  assert.deepEqual(await results("keyvalue", "a=1\nb: 2\n"), { a: "1", b: "2" });
  assert.deepEqual(await results("keyvalue", ""), {});
  assert.deepEqual(Object.keys(await results("keyvalue", "__proto__=1\n")), ["__proto__"]);
});

Deno.test("keyvalue: shell quotes and comments", async () => {
  const output = `# a comment\nA="x \\"y\\" \\n"\nB='z'\nC="a" "b"\nD="\n`;
  assert.deepEqual(await results("keyvalue", output), {
    A: 'x "y" \\n',
    B: "z",
    C: '"a" "b"',
    D: '"',
  });
  assert.deepEqual(await results(withKeys({ quotes: false }), 'A="x"'), { A: '"x"' });
});

Deno.test("keyvalue: indented lines carry a value on, unless keys are aligned", async () => {
  assert.deepEqual(await results("keyvalue", "Description: short\n note: long\n .\nSize: 1\n"), {
    Description: "short\nnote: long\n.",
    Size: "1",
  });
  const aligned = { "Local time": "10:00", "Universal time": "09:00", Zone: "CET" };
  const lines = Object.entries(aligned).map(([key, value]) => `${key.padStart(14)}: ${value}`);
  assert.deepEqual(await results("keyvalue", lines.join("\n")), aligned);
  assert.deepEqual(await results("keyvalue", lines.slice(1).join("\n")), {
    "Universal time": "09:00",
    Zone: "CET",
  });
});

Deno.test("keyvalue: many records, in a shape that the manifest can fix", async () => {
  const two = [{ a: "1", b: "2" }, { a: "3" }];
  assert.deepEqual(await rows("keyvalue", "a=1\nb=2\n\n\na=3\n"), two);
  assert.deepEqual(await rows(MANY, "a=1\nb=2\na=3\n"), two);
  assert.deepEqual(await rows(MANY, "a=1\n"), [{ a: "1" }]);
  assert.deepEqual(await rows(MANY, ""), []);
  assert.deepEqual(await results(withKeys({ records: "one" }), "a=1\n\nb=2\n"), two[0]);
  assert.deepEqual(await results(withKeys({ lists: ["a", "c"] }), "a=1\nb=2\na=3\n"), {
    a: ["1", "3"],
    b: "2",
    c: [],
  });
});

Deno.test("keyvalue: what is ambiguous is an error that names the cure", async () => {
  await assertUnreadable("keyvalue", "a=1\nb=2\nb=3\n", /line 3 repeats the key 'b'.*lists/);
  await assertUnreadable("keyvalue", "a=1\nno pair\n", /line 2 is not a key and a value/);
  await assertUnreadable("keyvalue", "a:b=1\nc=d:2\n", /set separator/);
  assert.deepEqual(await results(withKeys({ separator: "=" }), "a:b=1\nc=d:2\n"), {
    "a:b": "1",
    c: "d:2",
  });
  assert.deepEqual(await results(withKeys({ separator: " " }), "port 22\nciphers a b\n"), {
    port: "22",
    ciphers: "a b",
  });
  assert.match(compile(withKeys({ separator: "" })).faults["output.keyvalue.separator"], /empty/);
});

Deno.test("keyvalue: values take the schema's types", async () => {
  const properties = { pid: { type: "integer" }, left: { type: ["number", "null"] } };
  const section = { format: "keyvalue", schema: { properties } };
  assert.deepEqual(await results(section, "pid=7\nleft=\nzip=02134\n"), {
    pid: 7,
    left: null,
    zip: "02134",
  });
});

Deno.test("keyvalue: a cut record is never given as a whole one", async () => {
  const cut = { truncated: true };
  assert.deepEqual(await rows(MANY, "a=1\nb=2\n\na=3\nb=", cut), [{ a: "1", b: "2" }]);
  assert.deepEqual(await rows(MANY, "a=1\nb=2\n\na=", cut), [{ a: "1", b: "2" }]);
  await assertUnreadable("keyvalue", "a=1\nb=2\nc", /max_bytes/, cut);
});
