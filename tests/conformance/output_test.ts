// The format's "Output Handling" and "Evidence Envelope".
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { execute, generateMcpSchema, validateJsonSchema } from "../../mod.ts";
import { commandToml, commandTool, refusesToLoad, scriptTool } from "../support/manifests.ts";
import { libraryProject } from "../support/project.ts";

async function printing(text: string, output: string) {
  using project = libraryProject({ "out": text });
  return await execute(commandTool(["cat", project.path("out")], { output }));
}

Deno.test("Built-in Parsers: all five, by format or by parser", async () => {
  const cases = {
    text: [" a\n", { raw_output: " a\n" }],
    json: ['{"a":[1]}', { a: [1] }],
    jsonl: ['{"a":1}\n\n2\n', { parsed_output: [{ a: 1 }, 2] }],
    csv: ["a,b\n1,x\n", { parsed_output: [{ a: "1", b: "x" }] }],
    xml: ['<r a="1"><p>x</p></r>', { r: { "@a": "1", p: { "#text": "x" } } }],
  } as const;
  for (const [format, [text, results]] of Object.entries(cases)) {
    assert.deepEqual((await printing(text, `format = "${format}"`)).results, results);
    assert.deepEqual((await printing(text, `parser = "builtin:${format}"`)).results, results);
  }
  assert.deepEqual((await printing("{}", "")).results, { raw_output: "{}" });
});

Deno.test("Custom Parsers: refused at load", () => {
  const text = commandToml(["echo"], { output: 'parser = "scripts/parse.py"' });
  refusesToLoad(text, /custom output parsers are not supported by the reference runtimes/);
});

Deno.test("Output Limits: max_bytes caps each stream and leaves the status alone", async () => {
  using _project = libraryProject();
  assert.equal(commandTool(["echo"]).output?.max_bytes, 8388608);
  const capped = (script: string) => execute(scriptTool(script, { output: "max_bytes = 4" }));
  const both = await capped("echo 123456; echo abcdef >&2");
  assert.deepEqual([both.status, both.results.raw_output, both.stderr, both.output_truncated], [
    "success",
    "1234",
    "abcd",
    true,
  ]);
  assert.equal((await capped("echo abcdef >&2")).output_truncated, true);
  assert.equal("output_truncated" in await capped("echo 123; echo abc >&2"), false);
});

Deno.test("Output Limits: XML with a DOCTYPE or an ENTITY is refused", async () => {
  for (
    const text of [
      "<!DOCTYPE r><r/>",
      "<!doctype r><r/>",
      '<!DOCTYPE r [<!EnTiTy e "x">]><r>&e;</r>',
    ]
  ) {
    const { status, results } = await printing(text, 'format = "xml"');
    assert.deepEqual([status, results.raw_output], ["error", text]);
    assert.match(String(results.parse_error), /DOCTYPE|ENTITY/);
  }
});

Deno.test("Schema Validation: a violation fails closed and keeps the raw output", async () => {
  const output = 'format = "json"\nschema = { type = "object", properties.n.type = "integer" }';
  assert.equal((await printing('{"n":1}', output)).status, "success");
  const { status, results } = await printing('{"n":"x"}', output);
  assert.equal(status, "schema_error");
  assert.deepEqual(Object.keys(results), ["schema_error", "raw_output"]);
  assert.match(String(results.schema_error), /^\/n: /);
  assert.equal(results.raw_output, '{"n":"x"}');
});

Deno.test("Evidence Envelope: its fields", async () => {
  const { scan_id, timestamp, duration_ms, command, argv, ...rest } = await printing("hi", "");
  assert.match(scan_id, /^\d{10}-[0-9a-f]{32}$/);
  assert.equal(new Date(timestamp).toISOString(), timestamp);
  assert.ok(Number.isInteger(duration_ms));
  assert.equal(command, argv?.join(" "));
  assert.deepEqual(rest, {
    envelope_version: 1,
    status: "success",
    tool: "probe",
    exit_code: 0,
    stderr: "",
    output_hash: `sha256:${createHash("sha256").update("hi").digest("hex")}`,
    confinement: { sandbox: "none" },
    results: { raw_output: "hi" },
  });
});

Deno.test("Evidence Envelope: a failure says why, and fits the generated schema", async () => {
  using _project = libraryProject();
  const parts = {
    tool: "timeout_seconds = 1",
    output: 'format = "json"\nschema = { type = "object", required = ["hosts"] }',
  };
  const failed = await execute(scriptTool("echo half; echo why >&2; exit 4", parts));
  assert.deepEqual([failed.status, failed.exit_code, failed.stderr, failed.results], [
    "error",
    4,
    "why\n",
    { raw_output: "half\n" },
  ]);
  assert.equal(failed.error, "Process exited with code 4: why");
  const late = await execute(scriptTool("echo half; exec sleep 600", parts));
  assert.deepEqual([late.status, late.results], ["timeout", { raw_output: "half\n" }]);
  const others = await Promise.all(
    ["echo {}", "echo {", `echo '{"hosts":1}'`].map((script) => execute(scriptTool(script, parts))),
  );
  assert.deepEqual(others.map(({ status }) => status), ["schema_error", "error", "success"]);
  const { outputSchema } = generateMcpSchema(scriptTool("", parts));
  for (const envelope of [failed, late, ...others]) {
    assert.equal(validateJsonSchema(outputSchema, envelope), null);
  }
  assert.notEqual(validateJsonSchema(outputSchema, { ...others[2], results: {} }), null);
});
