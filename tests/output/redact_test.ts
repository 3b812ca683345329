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

const inJson = (text) => JSON.stringify(text).slice(1, -1);

Deno.test("a secret is found under one encoding inside another", () => {
  const layers = [
    [inJson, inJson],
    [inJson, inJson, inJson],
    [inJson, encodeURIComponent],
    [inJson, (text) => text.replaceAll('"', '""')],
    [inJson, (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;")],
    [encodeURIComponent, encodeURIComponent],
    [(text) => [...text].join("\x1b[1m"), inJson],
  ];
  for (const encodings of layers) {
    const encode = (text) => encodings.reduce((inner, outer) => outer(inner), text);
    const around = inJson('{"a":"é\\n"}');
    assertRedacts([SECRET], `${around}${encode(SECRET)}${around}`, `${around}[redacted]${around}`);
  }
});

Deno.test("no bit of a secret is left in Base64, wherever it lies and however that is wrapped", () => {
  const wrapped = (text) => text.replace(/.{76}/g, "$&\n");
  const dressings = [
    (text) => text,
    (text) => text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""),
    wrapped,
    (text) => inJson(wrapped(text)),
    (text) => text.replace(/.{64}/g, "$&\r\n    "),
    encodeURIComponent,
  ];
  const secrets = fc.string({ unit: fc.constantFrom(..."Zq07?>~"), minLength: 6, size: "large" });
  fc.assert(
    fc.property(
      secrets,
      fc.nat(90),
      fc.nat(4),
      fc.constantFrom(...dressings),
      (secret, ...rest) => {
        const [before, after, dress] = rest;
        const encode = (middle) => dress(btoa(":".repeat(before) + middle + ":".repeat(after)));
        const kept = createRedactor([secret]).text(encode(secret));
        assert.deepEqual(createRedactor([secret]).bytes(utf8(encode(secret))), utf8(kept));
        // What is left must be the same for any other secret of that length.
        const other = "\xff".repeat(secret.length);
        const [head, tail] = kept.split("[redacted]");
        assert.ok(encode(other).startsWith(head) && encode(other).endsWith(tail), kept);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
  assertRedacts(["hunter2"], `Basic ${btoa("hunter2")}.`, "Basic [redacted].");
  assertRedacts(["hunter2"], `<${btoa("hunter2").slice(0, 5)}`, "<[redacted]", true);
});

Deno.test("an operator's patterns remove their matches, or the group named secret", () => {
  const patterns = [
    "AKIA[0-9A-Z]{16}",
    "(?s)-----BEGIN KEY-----.*?(?:-----END KEY-----|$)",
    "clé=(?P<secret>[^\\s&]+)",
  ];
  for (
    const [text, expected] of [
      ["é🙂 AKIA0123456789ABCDEF AKIA012", "é🙂 [redacted] AKIA012"],
      ["a -----BEGIN KEY-----\nxx\n-----END KEY----- b", "a [redacted] b"],
      ["a -----BEGIN KEY-----\nxx", "a [redacted]"],
      ["clé=sésame&n=1", "clé=[redacted]&n=1"],
      ["?q=cl%C3%A9%3Dsesame&n=1", "?q=cl%C3%A9%3D[redacted]&n=1"],
      ["clé=[redacted] again", "clé=[redacted] again"],
    ]
  ) {
    const redactor = createRedactor([], patterns);
    assert.equal(redactor.text(text), expected);
    assert.deepEqual(redactor.bytes(utf8(text)), utf8(expected));
    assert.equal(redactor.hit, text !== expected);
  }
  const token = [...utf8("AKIA0123456789ABCDEF")];
  assert.deepEqual(
    createRedactor([], patterns).bytes(Uint8Array.of(0xff, 0xe2, ...token, 0x80)),
    Uint8Array.of(0xff, 0xe2, ...utf8("[redacted]"), 0x80),
  );
});

Deno.test("a match ends at an escape in JSON, and runs on over a backslash elsewhere", () => {
  const redactor = createRedactor([], ['password=(?P<secret>[^\\s&"]+)', "(?s)BEGIN.*?END"]);
  for (
    const [log, expected] of [
      ["password=abc\nFAILED: disk full", "password=[redacted]\nFAILED: disk full"],
      ['é "password=abc" 50%25', 'é "password=[redacted]" 50%25'],
      ["password=a\tpassword=b\\nc d", "password=[redacted]\tpassword=[redacted] d"],
      ["BEGIN\nkey\nEND\nrest", "[redacted]\nrest"],
    ]
  ) {
    for (const indent of [0, 2]) {
      const [given, wanted] = [log, expected].map((log) => JSON.stringify({ log }, null, indent));
      assert.equal(redactor.text(given), wanted);
      assert.deepEqual(redactor.bytes(utf8(given)), utf8(wanted));
    }
  }
  assert.equal(redactor.text("[INFO] password=ab\\ncd rest"), "[INFO] password=[redacted] rest");
});
