import assert from "node:assert/strict";
import { Validator } from "@cfworker/json-schema";
import * as fc from "fast-check";
import { publishedResultsSchema } from "../../src/output/schema/published.ts";
import { validateJsonSchema } from "../../src/core/schema/validate.ts";
import { compile, frozen, read, results, rows } from "./support.ts";

const BIG = "9007199254740993";
const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const table = (properties) => object({ parsed_output: { items: object(properties) } });
const check = (schema, value) => validateJsonSchema(frozen(schema), value);

Deno.test("a violation gives its pointer and its reason", () => {
  const cases = [
    [object({ "é/": { items: { type: "integer" } } }), { "é/": [1, "x"] }],
    [{ required: ['a"b'] }, {}],
    [{ additionalProperties: false }, { x: 1 }],
    [{ type: ["string", "null"] }, 1],
    [{ pattern: "a|b" }, "ab"],
    [{ maximum: 3 }, 4],
  ];
  assert.deepEqual(cases.map(([schema, value]) => check(schema, value)), [
    "/é~1/1: expected integer, got string",
    `/: missing required property 'a"b'`,
    "/x: not allowed by the schema",
    "/: expected string or null, got number",
    "/: does not match the pattern 'a|b'",
    "/: 4 is greater than 3",
  ]);
});

Deno.test("a violation replaces the results and keeps the raw output", async () => {
  const section = { format: "json", schema: object({ n: { type: "integer" } }) };
  const error = "/n: expected integer, got string";
  assert.deepEqual(await read(section, '{"n":"5"}'), {
    held: [],
    warnings: [],
    status: "schema_error",
    results: { schema_error: error, raw_output: '{"n":"5"}' },
    error,
  });
});

Deno.test("plain text is checked whenever the schema could refuse it", async () => {
  const schemas = [{ required: ["a"] }, object({ raw_output: { maxLength: 1 } }), {
    type: "array",
  }];
  for (const schema of schemas) assert.equal((await read({ schema }, "ab")).status, "schema_error");
});

Deno.test("a pattern that would backtrack for ever is answered", () => {
  assert.match(check({ pattern: "(a+)+b" }, "a".repeat(50_000)), /does not match/);
});

Deno.test("a big integer's digits satisfy integer, within its bounds", () => {
  assert.equal(check({ type: "integer", minimum: 0 }, BIG), null);
  assert.equal(check({ anyOf: [{ type: "null" }, { type: "number" }] }, BIG), null);
  assert.match(check({ type: "integer", maximum: 9 }, BIG), /greater than 9/);
  assert.match(check({ type: "integer" }, "9007199254740991"), /expected integer/);
});

Deno.test("what cannot be checked fails", () => {
  assert.match(check({ $ref: "#/nowhere" }, 1), /not in this schema/);
  assert.match(check(object({ a: {} }), { a: undefined }), /could not be checked/);
});

Deno.test("a bad schema is a load error at its key", () => {
  const { faults } = compile({
    schema: object({
      a: { type: "int", required: true, minLength: -1 },
      b: { $ref: "https://example.com/s.json" },
      c: { $ref: "#/$defs/none", items: "string" },
      d: { pattern: "(?=a)", patternProperties: { "(": {} } },
      e: { allOf: [{ $ref: "#/properties/e" }] },
      fine: { $ref: "#", format: "anything", "x-note": 1 },
    }),
  });
  assert.equal(
    Object.keys(faults).map((key) => key.replace("output.schema.properties.", "")).join(" "),
    "a.type a.required a.minLength b.$ref c.$ref c.items d.pattern d.patternProperties.( e.allOf.0.$ref",
  );
});

Deno.test("CSV cells take the declared types, and no others", async () => {
  const schema = table({
    id: { type: "integer" },
    x: { type: ["number", "null"] },
    on: { type: "boolean" },
    both: { type: ["integer", "string"] },
  });
  const text = `id,x,on,both,zip\n007,-1.5e1,t,01,02134\n+${BIG},,FALSE,2,1\n`;
  assert.deepEqual(await rows({ format: "csv", schema }, text), [
    { id: 7, x: -15, on: true, both: "01", zip: "02134" },
    { id: BIG, x: null, on: false, both: "2", zip: "1" },
  ]);
  for (const cell of ['""', "0x10", "1.5", "1e3"]) {
    assert.equal((await read({ format: "csv", schema }, `id\n${cell}\n`)).status, "schema_error");
  }
});

Deno.test("XML takes the declared shape, after select and through references", async () => {
  const list = { type: "array", items: { $ref: "#/$defs/port" } };
  const section = {
    format: "xml",
    select: "r.{ports: p, none: q, name: name}",
    schema: object({ ports: list, none: list, name: { type: "string" } }, {
      $defs: { port: object({ "@id": { type: "integer" }, up: { type: "boolean" } }) },
    }),
  };
  assert.deepEqual(await results(section, '<r><name>1</name><p id="22"><up>true</up></p></r>'), {
    ports: [{ "@id": 22, up: true }],
    none: [],
    name: "1",
  });
});

Deno.test("the published schema writes references out and admits big integers", () => {
  const schema = frozen(object({ id: { $ref: "#/$defs/id" }, next: { $ref: "#" } }, {
    $id: "urn:x",
    $defs: { id: { type: "integer" } },
  }));
  assert.deepEqual(
    publishedResultsSchema(schema),
    object({ id: { type: ["integer", "string"], pattern: "^-?[0-9]{16,}$" }, next: {} }),
  );
  assert.equal(
    publishedResultsSchema({ type: "string", pattern: "a\\.|b" }).pattern,
    "^(?:a\\.|b)$",
  );
});

Deno.test("whatever is accepted also passes the published schema, nested in another", () => {
  const leaves = fc.constantFrom(
    ...[{ type: "integer" }, { type: "number", minimum: 0 }, { type: "string", format: "email" }],
    ...[".", "(?i)A", "\\S", "[^\\s]", "a|b"].map((pattern) => ({ type: "string", pattern })),
    ...[{ pattern: "a" }, { enum: [1, "a"] }, {}],
    ...[{ $ref: "#/$defs/id" }, { maxLength: 1 }, { maximum: 5 }, { type: "null" }],
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      leaves,
      fc.dictionary(fc.constantFrom("not", "items", "if", "then", "contains"), tie("schema")),
      fc.dictionary(
        fc.constantFrom("oneOf", "anyOf", "allOf", "prefixItems"),
        fc.tuple(tie("schema"), tie("schema")),
        { maxKeys: 1 },
      ),
    ),
  }));
  const scalars = [1, -1.5, 9, BIG, "a", "\r", "\u00a0", null];
  const values = [...scalars, ...scalars.map((scalar) => [scalar, BIG])];
  fc.assert(
    fc.property(schema, (drawn) => {
      const ours = object({ v: drawn }, { $defs: { id: { type: "integer" } } });
      const nested = JSON.stringify(object({ results: publishedResultsSchema(ours) }));
      const theirs = new Validator(JSON.parse(nested), "2020-12");
      for (const v of values.filter((v) => validateJsonSchema(ours, { v }) === null)) {
        assert.ok(theirs.validate({ results: { v } }).valid, JSON.stringify(v));
      }
    }),
    { seed: 1, numRuns: 1500 },
  );
});
