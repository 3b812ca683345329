import assert from "node:assert/strict";
import { narrow } from "../../src/output/narrow.ts";
import { compileQuery } from "../../src/output/select.ts";

Deno.test("count_by takes a field by its own name, and refuses one that no record has", () => {
  const count = (count_by: string) =>
    narrow([{ "user-name": "a" }, { "user-name": "a" }], { count_by }, compileQuery);
  assert.deepEqual(count("user-name"), [{ count: 2, value: "a" }]);
  assert.throws(() => count("user"), /which no record has; they have user-name/);
});
