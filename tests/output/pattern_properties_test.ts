import assert from "node:assert/strict";
import { Validator } from "@cfworker/json-schema";
import * as fc from "fast-check";
import { publishedResultsSchema } from "../../src/output/schema/published.ts";
import { validateJsonSchema as check } from "../../src/core/schema/validate.ts";
import { results, rows } from "./support.ts";

const SCHEMA = {
  properties: { id: { enum: [1, { "x-a": 1 }] } },
  patternProperties: { "^x-": { type: "string" }, "b$": { $ref: "#" } },
  additionalProperties: false,
  propertyNames: { maxLength: 3 },
  dependentRequired: { "x-a": ["id"] },
};

Deno.test("patternProperties means what JSON Schema says, beside the other keywords", () => {
  const key = fc.constantFrom("id", "x-a", "x-b", "b", "x-long", "no");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 2 }, fc.constantFrom(1, "s", { "x-a": 1 }), tie("table")),
    table: fc.dictionary(key, tie("value"), { maxKeys: 3 }),
  }));
  const plain = new Validator(structuredClone(SCHEMA), "2020-12");
  const published = new Validator(publishedResultsSchema(SCHEMA), "2020-12");
  const verdicts = new Set();
  fc.assert(
    fc.property(value, (given) => {
      const { valid } = plain.validate(given);
      verdicts.add(valid);
      assert.equal(check(SCHEMA, given) === null, valid);
      if (valid) assert.ok(published.validate(given).valid);
    }),
    { seed: 3, numRuns: 1000 },
  );
  assert.equal(verdicts.size, 2);
});

Deno.test("a violation names the key as it was written", () => {
  assert.equal(check(SCHEMA, { b: { "x-c": 1 } }), "/b/x-c: expected string, got number");
  assert.equal(check({ ...SCHEMA, required: ["id"] }, {}), "/: missing required property 'id'");
});

Deno.test("a key is matched in linear time", () => {
  const schema = { patternProperties: { "^(a+)+$": false } };
  assert.equal(check(schema, { [`${"a".repeat(5000)}!`]: 1 }), null);
  assert.match(check(schema, { aaa: 1 }), /not allowed/);
});

Deno.test("cells take the type of the pattern that their column matches", async () => {
  const items = { patternProperties: { "_count$": { type: "integer" } } };
  const section = { format: "csv", schema: { properties: { parsed_output: { items } } } };
  assert.deepEqual(await rows(section, "a_count,zip\n07,07\n"), [{ a_count: 7, zip: "07" }]);
});

Deno.test("true and false are whole schemas", async () => {
  assert.equal(check(true, [1]), null);
  assert.equal(check(false, {}), "/: not allowed by the schema");
  assert.deepEqual(await results({ format: "json", schema: true }, '{"a":1}'), { a: 1 });
});
