import assert from "node:assert/strict";
import { Validator } from "@cfworker/json-schema";
import { manifestJsonSchema } from "../../src/authoring/editor_schema.ts";
import { BACKENDS, scaffold } from "../../src/authoring/init/scaffolds.ts";
import { compileManifest } from "../../src/manifest/compile.ts";
import { parseToml } from "../../src/core/toml/parse.ts";
import { findManifests } from "../../src/project/manifest_files.ts";
import { REPO } from "../support/project.ts";

const validator = new Validator(manifestJsonSchema(), "7");
const accepts = (text: string) => validator.validate(parseToml({ text }, "invalid_manifest")).valid;

Deno.test("the schema accepts every example and scaffold", () => {
  const examples = findManifests(`${REPO}/examples/tools`, undefined);
  assert.ok(examples.length > 0);
  for (const { file } of examples) assert.ok(accepts(Deno.readTextFileSync(file)), file);
  for (const backend of BACKENDS) assert.ok(accepts(scaffold("x", backend)), backend);
  assert.ok(accepts(scaffold("x", "command").replace("literal_text", "a_custom_type")));
});

Deno.test("the schema refuses the keys and values that the loader refuses", () => {
  for (
    const [good, bad] of [
      ['name = "x"', ""],
      ["max_length", "maxlength"],
      ["= 30", '= "30"'],
      ["= 30", "= 0"],
      ['"low"', '"lowest"'],
      ['type = "literal_text"', ""],
      [/exec = .*/, "exec = []"],
      ["[output]", "[outputs]"],
    ]
  ) {
    const text = scaffold("x", "command").replace(good, bad as string);
    assert.throws(() => compileManifest(text), { code: "invalid_manifest" });
    assert.equal(accepts(text), false, `${good}`);
  }
});

Deno.test("every key has help, and types are offered for completion", () => {
  const schema = JSON.parse(JSON.stringify(manifestJsonSchema()), (key, value) => {
    for (const name in key === "properties" ? value : {}) {
      assert.match(value[name].description, /\.\)?$/, name);
    }
    return value;
  });
  const { type } = schema.properties.args.additionalProperties.properties;
  assert.ok(type.anyOf[0].enum.includes("scope_target"));
});
