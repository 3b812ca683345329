import assert from "node:assert/strict";
import * as fc from "fast-check";
import { wholeValuePattern } from "../../../src/authoring/import/pattern.ts";
import { compilePattern } from "../../../src/core/pattern.ts";
import { imported, jsonBody, withValue } from "./imported.ts";

const string = { type: "string" };
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const object = (properties, required = []) => ({ type: "object", properties, required });

const EXACT = [
  [{ type: "integer" }, [-5, 0], [1.5, "x"]],
  [{ type: "integer", minimum: 0.5, exclusiveMaximum: 3 }, [1, 2], [0, 3]],
  [{ type: "integer", minimum: -2, exclusiveMinimum: true, maximum: 0 }, [-1, 0], [-2, 1]],
  [{ type: "integer", format: "int32" }, [2 ** 31 - 1, -(2 ** 31)], [2 ** 31]],
  [{ type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 }, [1e-300, 0.9999], [0, 1]],
  [{ type: "number", maximum: -1, exclusiveMaximum: true }, [-1.0001], [-1]],
  [{ type: "integer", enum: [-1, 2, 9], maximum: 5 }, [-1, 2], [9, 1]],
  [{ type: "number", enum: [0.5, 2] }, [0.5, 2], [1]],
  [{ type: ["string", "integer"] }, ["3", 3], [1.5, true]],
  [{}, ["a", 1, [{}]], []],
  [{ const: true }, [true], [false]],
  [{ type: "string", nullable: true, enum: ["a b", "7", null] }, ["a b", "7"], ["null"]],
  [{ type: ["boolean", "null"] }, [false], ["x"]],
  [{ oneOf: [{ const: "a" }, { const: "b" }, { type: "null" }] }, ["a", "b"], ["c"]],
  [{ allOf: [{ type: "number", minimum: 1 }, { type: "integer", maximum: 2 }] }, [2], [1.5, 3]],
  [{ ...string, minLength: 2, maxLength: 3 }, ["éé", "😀😀😀", "a\nb"], ["😀", "abcd"]],
  [{ ...string, maxLength: 2000 }, ["a".repeat(2000)], ["a".repeat(2001)]],
  [{ ...string, pattern: "b+" }, ["abba"], ["a"]],
  [{ ...string, pattern: "^a+$", minLength: 1, maxLength: 2 }, ["aa"], ["", "aaa", "a\n"]],
  [{ ...string, format: "date-time" }, ["2024-02-03T04:05:06Z"], ["2024-02-03"]],
  [{ ...string, format: "uri" }, ["http://localhost/?a&b"], ["no scheme"]],
  [{ type: "array", items: { type: "integer" }, maxItems: 2 }, [[1, 2]], [[1, 2, 3], ["x"]]],
];

Deno.test("a schema's values are sent as they are, and others are refused", () => {
  for (const [schema, good, bad] of EXACT) {
    const tool = withValue(schema);
    assert.equal(tool.notes, "", tool.text);
    for (const v of good) assert.deepEqual(JSON.parse(tool.send({ v }).body), { v }, tool.text);
    for (const v of bad) assert.ok(!tool.accepts({ v }), `${v} in ${tool.text}`);
  }
});

Deno.test("a rule that is not enforced is noted, in the manifest too", () => {
  for (
    const [schema, note] of [
      [{ type: "integer", multipleOf: 5 }, /multipleOf 5 is not checked/],
      [{ type: "integer", maximum: 2 ** 63 }, /maximum past 2\^53/],
      [{ ...string, pattern: "^(?!a)" }, /the pattern '\^\(\?!a\)' is not/],
      [{ ...string, pattern: "a", minLength: 3 }, /minLength 3/],
      [{ ...string, format: "iban" }, /the format 'iban'/],
      [{ ...string, not: { const: "a" } }, /the keyword 'not'/],
      [{ type: "array", items: string, uniqueItems: true, minItems: 2 }, /minItems 2[^]*unique/],
      [{ anyOf: [{ ...string, pattern: "a" }, { ...string, pattern: "b" }] }, /only some of its/],
    ]
  ) {
    const { notes, text } = withValue(schema);
    assert.match(notes, note);
    assert.match(text.split("[tool]")[0], note);
  }
});

Deno.test("patterns accept just what ECMAScript finds", () => {
  const atom = fc.constantFrom(
    ..."a b . \\s \\S \\d [^a] [\\s.] [[|] \\$ \\| (a|b$) (?:^a) \\u00e9 \\u{1F600} [^]".split(" "),
  );
  const piece = fc.tuple(atom, fc.constantFrom("", "", "*", "?", "{2}")).map((p) => p.join(""));
  const source = fc.array(fc.oneof(piece, piece, fc.constantFrom("^", "$", "|")), { maxLength: 5 });
  const text = fc.array(fc.constantFrom(..."ab1 \n\r\u00a0\u2028é😀$|[."), { maxLength: 4 });
  fc.assert(
    fc.property(source, fc.array(text, { minLength: 10 }), (pieces, texts) => {
      const ours = compilePattern(wholeValuePattern(pieces.join("")));
      const theirs = new RegExp(pieces.join(""), "u");
      for (const one of texts) assert.equal(ours.matches(one.join("")), theirs.test(one.join("")));
    }),
    { seed: 9, numRuns: 500 },
  );
});

Deno.test("a default is described and not sent; a password is sensitive", () => {
  const tool = imported(jsonBody(object({
    size: { type: "integer", default: 30, description: "Page size" },
    pin: { ...string, format: "password" },
    id: { ...string, readOnly: true },
  }, ["id"])));
  assert.equal(tool.send().body, "{}");
  assert.deepEqual(Object.keys(tool.manifest.args), ["size", "pin"]);
  assert.equal(tool.manifest.args.size.description, "Page size. The server's default is 30.");
  assert.equal(tool.manifest.args.pin.sensitive, true);
});

Deno.test("objects are flattened, and put together again", () => {
  const tool = imported(jsonBody({
    allOf: [
      object({ owner: object({ name: string, age: { type: "integer" } }, ["name"]) }),
      object({ owner_name: string, lines: { type: "array", items: object({ sku: string }) } }),
      object({ extra: { type: "object" } }),
    ],
  }));
  const args = {
    owner_name: "a",
    owner_age: 1,
    body_owner_name: "b",
    lines: [{ sku: "c" }, { sku: "d" }],
    extra: { "any key": [1] },
  };
  assert.deepEqual(JSON.parse(tool.send(args).body), {
    owner: { name: "a", age: 1 },
    owner_name: "b",
    lines: [{ sku: "c" }, { sku: "d" }],
    extra: { "any key": [1] },
  });
  assert.equal(tool.send().body, "{}");
  assert.match(tool.notes, /'owner': when given it needs 'owner.name'/);
  assert.ok(!tool.accepts({ lines: [{ sku: 1 }] }) && !tool.accepts({ extra: [] }));
});

Deno.test("alternative objects share their arguments", () => {
  const tool = imported(jsonBody({
    oneOf: [
      object({ kind: { const: "a" }, a: string }, ["kind", "a"]),
      object({ kind: { const: "b" }, b: string }, ["kind"]),
    ],
  }));
  assert.deepEqual(tool.manifest.args.kind.allowed, ["a", "b"]);
  assert.ok(tool.accepts({ kind: "b" }) && !tool.accepts({ a: "x" }));
  assert.match(tool.notes, /which of its keys go together is not checked/);
});

Deno.test("references may loop, but never leave the document", () => {
  const schemas = { Node: object({ name: string, next: ref("Node") }), Loop: ref("Loop") };
  const components = { components: { schemas: { ...schemas, "a/b c": string } } };
  const tool = withValue(ref("Node"), components);
  assert.deepEqual(Object.keys(tool.manifest.args), ["v_name", "v_next"]);
  assert.match(tool.notes, /'v.next': its schema is cut/);
  assert.ok(withValue(ref("a~1b%20c"), components).accepts({ v: "x" }));
  assert.throws(() => withValue(ref("Loop"), components), /defined by itself/);
  assert.throws(() => withValue(ref("constructor"), components), /leads nowhere/);
  assert.throws(() => withValue({ $ref: "other.json#/a" }), /not a pointer into this document/);
});

Deno.test("schemas that multiply are given up", () => {
  const schemas = { s40: string };
  for (let n = 0; n < 40; n++) schemas[`s${n}`] = { allOf: [ref(`s${n + 1}`), ref(`s${n + 1}`)] };
  assert.throws(() => withValue(ref("s0"), { components: { schemas } }), /too large/);
});

Deno.test("optional keys past the limit on arguments are left out", () => {
  const keys = Array.from({ length: 300 }, (_, n) => [`k${n}`, string]);
  const tool = imported(jsonBody(object(Object.fromEntries(keys), ["k299"])));
  assert.equal(Object.keys(tool.manifest.args).length, 256);
  assert.ok(tool.manifest.args.k299.required);
  assert.match(tool.notes, /'k298' is left out/);
});

Deno.test("any text stays text: in keys, values, descriptions and comments", () => {
  const marks = ['"', "'", "\\", "\n", "\r", "[tool]", "{_secret:x}", "{v}", "#", "\x1b", "é", "."];
  const text = fc.oneof(
    fc.constantFrom("__proto__", "constructor", "0"),
    fc.array(fc.constantFrom(...marks, "a"), { minLength: 1, maxLength: 4 }).map((p) => p.join("")),
  );
  fc.assert(
    fc.property(text, text, (key, value) => {
      const schema = { enum: [value], description: value, not: {} };
      const tool = imported({
        operationId: value,
        summary: value,
        ...jsonBody(object({ [key]: schema }, [key])),
      });
      const [name] = Object.keys(tool.manifest.args);
      assert.equal(tool.send({ [name]: value }).body, JSON.stringify({ [key]: value }));
      assert.match(tool.manifest.tool.name, /^[a-z\d_]+$/);
    }),
    { seed: 9, numRuns: 200 },
  );
});
