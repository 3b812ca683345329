import assert from "node:assert/strict";
import * as fc from "fast-check";
import { stripEscapes } from "../../src/output/escapes.ts";
import { createRedactor } from "../../src/output/redact/redactor.ts";
import { read, utf16le, utf8 } from "./support.ts";

const SECRET = 'p/ss w+"é&🙂\\n%41';

function assertRedacts(secrets, text, expected, truncated = false) {
  const redactor = createRedactor(secrets);
  assert.equal(redactor.text(text, truncated), expected, text);
  assert.deepEqual(redactor.bytes(utf8(text), truncated), utf8(expected), text);
  assert.equal(redactor.hit, text !== expected);
}

const unicodeEscaped = (text) =>
  text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

const ENCODINGS = [
  (text) => text,
  encodeURIComponent,
  (text) => encodeURIComponent(text).replace(/%../g, (escape) => escape.toLowerCase()),
  encodeURI,
  (text) => new URLSearchParams({ q: text }).toString().slice(2),
  (text) => JSON.stringify(text).slice(1, -1),
  (text) => JSON.stringify(text).slice(1, -1).replaceAll("/", "\\/"),
  unicodeEscaped,
  (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&#34;"),
  (text) => text.replaceAll('"', '""'),
  (text) => [...text].join("\x1b[1m"),
];

Deno.test("a secret is found under each encoding, and the text around it is kept", () => {
  const around = 'é%20\\n&lt;""+ ';
  for (const encode of ENCODINGS) {
    const text = `${around}${encode(SECRET)} ${around}${encode(SECRET)}`;
    assertRedacts([SECRET], text, `${around}[redacted] ${around}[redacted]`);
  }
});

Deno.test("any secret is found under any encoding", () => {
  const secrets = fc.string({ unit: fc.constantFrom(...'Z0%+ "\\/&;\né🙂'), minLength: 1 });
  fc.assert(
    fc.property(secrets, fc.constantFrom(...ENCODINGS), (middle, encode) => {
      const secret = `K${middle}K`;
      assertRedacts([secret], `<${encode(secret)}>`, "<[redacted]>");
    }),
    { seed: 1, numRuns: 1000 },
  );
});

Deno.test("a secret that truncation cut is removed, wherever the cut fell", () => {
  for (const encode of ENCODINGS) {
    const whole = utf8(`<${encode(`key${SECRET}`)}`);
    for (let length = 1 + encode("k").length; length <= whole.length; length++) {
      const kept = createRedactor([`key${SECRET}`]).bytes(whole.slice(0, length), true);
      assert.equal(stripEscapes(new TextDecoder().decode(kept)), "<[redacted]");
    }
  }
  assertRedacts(["hunter2"], "a hunt", "a hunt");
  assertRedacts(["hunter2"], "a hunt.", "a hunt.", true);
});

Deno.test("overlapping secrets leave no part of either", () => {
  assertRedacts(["abcd", "cdef", "bc"], "-abcdef-", "-[redacted]-");
  assertRedacts(["abab"], "-ababab-", "-[redacted]-");
});

Deno.test("redacting again changes nothing", () => {
  assertRedacts(["act"], "[redacted] act", "[redacted] [redacted]");
});

Deno.test("bytes that are not text are kept", () => {
  const noise = Array.from({ length: 256 }, (_, index) => 255 - index);
  const redacted = createRedactor(["key"]).bytes(Uint8Array.of(...noise, ...utf8("key")));
  assert.deepEqual(redacted, Uint8Array.of(...noise, ...utf8("[redacted]")));
});

Deno.test("keys, strings and numbers of a value are redacted", () => {
  assert.deepEqual(createRedactor(["4321"]).value({ k4321: ["4321", 4321, 5, null] }), {
    "k[redacted]": ["[redacted]", "[redacted]", 5, null],
  });
});

Deno.test("with no secrets, input comes back untouched", () => {
  const [redactor, bytes, value] = [createRedactor([""]), utf8("a"), {}];
  assert.equal(redactor.bytes(bytes, true), bytes);
  assert.equal(redactor.value(value), value);
  assert.equal(redactor.hit, false);
});

Deno.test("a secret that only decoding brings out reaches no result and no error", async () => {
  const cases = [
    ["text", utf16le("\ufeffhunter2")],
    ["json", utf16le("\ufeff[1, hunter2hunter2]")],
    ["json", '"hun\x1b[0m\\u0074er2"'],
    ["xml", "<r>hun<!-- -->t<![CDATA[er]]>&#50;</r>"],
    [{ format: "xml", select: 'reverse(r."#text")' }, "<r>hun<![CDATA[ter2]]></r>"],
    [{ format: "xml", schema: { required: ["x"] } }, "<r>hun&#116;er2</r>"],
    [{ format: "xml", schema: { required: ["x"] } }, "<r>hun<![CDATA[ter2]]></r>"],
  ];
  for (const [section, output] of cases) {
    const redactor = createRedactor(["hunter2"]);
    assert.doesNotMatch(JSON.stringify(await read(section, output, { redactor })), /hunt|retnuh/);
    assert.ok(redactor.hit);
  }
});
