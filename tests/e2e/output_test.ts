import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cli } from "../support/cli.ts";
import { tempProject } from "../support/project.ts";

/** Runs a tool that prints `printed`, with this `[output]` section. */
async function run(printed: string | Uint8Array, output: string, { command = "", env = {} } = {}) {
  using project = tempProject({ printed });
  const manifest = project.write(
    "tools/print.clad.toml",
    `[tool]
name = "print"
version = "1.0.0"
binary = "cat"
description = "Prints a file"
risk_tier = "low"

[command]
exec = ["cat", ${JSON.stringify(project.path("printed"))}]
${command}

[output]
${output}
${output.includes("[output.schema") ? "" : '[output.schema]\ntype = "object"'}
`,
  );
  return await cli(project, ["run", manifest, "--json"], { env });
}

const PORTS = `format = "xml"
xml_arrays = ["port"]
select = '{ports: scan.port[]."@id"}'
[output.schema.properties.ports]
type = "array"
items = { type = "integer" }`;

Deno.test("XML is parsed, shaped and typed, whether it is small or large", async () => {
  for (const count of [1, 50_000]) {
    const ports = Array.from({ length: count }, (_, index) => index);
    const xml = `<scan>${ports.map((id) => `<port id="${id}"/>`).join("")}</scan>`;
    const { code, json, stderr } = await run(xml, PORTS);
    assert.deepEqual([code, stderr], [0, ""]);
    assert.deepEqual(json.results, { ports });
  }
});

Deno.test("coloured CSV is parsed clean, and hashed as it was printed", async () => {
  const printed = "\ufeff\x1b[1mzip;name\x1b[0m\r\n02134;Zoë\r\n";
  const { json } = await run(printed, 'format = "csv"');
  assert.deepEqual(json.results, { parsed_output: [{ zip: "02134", name: "Zoë" }] });
  assert.equal(json.output_hash, `sha256:${createHash("sha256").update(printed).digest("hex")}`);
});

Deno.test("UTF-16 JSON keeps a big integer's digits", async () => {
  const printed = Buffer.from('\ufeff{"id":9007199254740993}', "utf16le");
  const { json } = await run(printed, 'format = "json"');
  assert.deepEqual(json.results, { id: "9007199254740993" });
});

Deno.test("output that breaks the schema or the parser fails, and is kept raw", async () => {
  const broken = await run('<scan><port id="ssh"/></scan>', PORTS);
  assert.deepEqual([broken.code, broken.json.status], [3, "schema_error"]);
  assert.equal(broken.json.results.schema_error, "/ports/0: expected integer, got string");
  const cut = await run("<scan><port", PORTS);
  assert.deepEqual([cut.code, cut.json.status], [3, "error"]);
  assert.equal(cut.json.results.raw_output, "<scan><port");
});

Deno.test("JSON Lines past max_bytes lose only the record that was cut", async () => {
  const { json } = await run("11\n22\n3333\n", 'format = "jsonl"\nmax_bytes = 8');
  assert.deepEqual([json.status, json.output_truncated], ["success", true]);
  assert.deepEqual(json.results, { parsed_output: [11, 22] });
});

Deno.test("a secret that the tool prints is redacted", async () => {
  const { json } = await run('{"url":"?key=p%2Fw+d","key":"p\\/w d"}', 'format = "json"', {
    command: 'env = { TOKEN = "{_secret:token}" }',
    env: { TOOLCLAD_SECRET_TOKEN: "p/w d" },
  });
  assert.deepEqual(json.results, { url: "?key=[redacted]", key: "[redacted]" });
  assert.equal(json.redacted, true);
});

Deno.test("a bad select is refused before anything runs", async () => {
  const { code, json } = await run("{}", 'format = "json"\nselect = "a["');
  assert.deepEqual([code, json.error.code], [1, "invalid_manifest"]);
  assert.match(json.error.message, /output\.select/);
});
