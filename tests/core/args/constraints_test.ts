import assert from "node:assert/strict";
import {
  buildCommand,
  execute,
  generateMcpSchema,
  loadManifestFromString,
  validateArg,
  validateArgIn,
} from "../../../mod.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  httpTool,
  refuses,
  refusesToLoad,
} from "../../support/manifests.ts";

const toolWith = (keys: string) => commandTool(["echo", "{v}"], { args: argsToml({ v: keys }) });
const schemaOf = (keys: string) => generateMcpSchema(toolWith(keys)).inputSchema.properties.v;

Deno.test("a pattern holds on every type whose values are not listed, and is in its schema", () => {
  const rows = [
    ["url", "https://example[.]com/.*", "https://example.com/a", "https://example.org/a"],
    ["path", ".*[.]log", "a/b.log", "a/b.log.key"],
    ["scope_target", ".*[.]example", "a.example", "a.example.com"],
    ["ip_address", "192[.].*", "192.0.2.1", "198.51.100.1"],
    ["cidr", ".*/24", "192.0.2.0/24", "192.0.2.0/25"],
    ["duration", "[0-9]+m", "5m", "5h"],
    ["msf_options", "RPORT [0-9]+", "RPORT 80", "LHOST x"],
  ];
  for (const [type, pattern, good, bad] of rows) {
    assert.equal(validateArg({ type, pattern }, good), good);
    refuses(() => validateArg({ type, pattern }, bad), "invalid_arguments", /pattern[^]*matches/);
    assert.equal(schemaOf(`type = "${type}", pattern = '${pattern}'`).pattern, `^(?:${pattern})$`);
  }
  const year = { type: "integer", pattern: "[0-9]{4}" };
  assert.equal(validateArg(year, "+2024"), 2024);
  refuses(() => validateArg(year, "0024"), "invalid_arguments", /pattern/);
  assert.match(schemaOf('type = "integer", pattern = "1+"').description, /Must match \^\(\?:1\+/);
});

Deno.test("min and max bound a port, in its schema too", () => {
  const port = { type: "port", min: 1024, max: 9000 };
  assert.deepEqual([1024, "9000"].map((value) => validateArg(port, value)), [1024, 9000]);
  refuses(() => validateArg(port, 22), "invalid_arguments", /minimum 1024[^]*from 1024 to 9000/);
  refuses(() => validateArg(port, 9001), "invalid_arguments", /maximum 9000/);
  assert.equal(validateArg({ ...port, clamp: true }, 22), 1024);
  refuses(() => validateArg({ ...port, clamp: true }, 0), "invalid_arguments", /1-65535/);
  const { minimum, maximum } = schemaOf('type = "port", min = 1024, max = 70000');
  assert.deepEqual([minimum, maximum], [1024, 65535]);
  const beyond = argsToml({ v: 'type = "port", min = 70000' });
  refusesToLoad(commandToml(["echo"], { args: beyond }), /admit no port/);
});

Deno.test("pattern_description stands in for the patterns in errors and schemas", () => {
  const keys = `type = "string", required = true, description = "A ticket", pattern = 'Q[A-Z]+', ` +
    `reject_pattern = 'XX', pattern_description = "Capitals that start with Q."`;
  assert.deepEqual(schemaOf(keys), {
    type: "string",
    description: "A ticket. Capitals that start with Q.",
  });
  for (const args of [{ v: "x" }, { v: "QAXXB" }, {}]) {
    assert.throws(() => buildCommand(toolWith(keys), args), ({ message }) => {
      assert.match(message, /Capitals that start with Q\./);
      assert.doesNotMatch(message, /A-Z|XX/);
      return true;
    });
  }
  assert.deepEqual(buildCommand(toolWith(keys), { v: "QAXB" }).argv, ["echo", "QAXB"]);
});

Deno.test("reject_pattern refuses a match anywhere, and says so", () => {
  const definition = { type: "literal_text", reject_pattern: "(?i)\\bdrop\\b" };
  assert.equal(validateArg(definition, "raindrops"), "raindrops");
  refuses(() => validateArg(definition, "a DROP b"), "invalid_arguments", /holds no match of/);
  assert.match(
    schemaOf('type = "string", reject_pattern = "x"').description,
    /No part may match x/,
  );
  const args = argsToml({ v: 'type = "string", reject_pattern = "("' });
  refusesToLoad(commandToml(["echo"], { args }), /reject_pattern is an invalid pattern/);
});

Deno.test("a custom type brings its sentence, and drops one about a pattern that it replaces", () => {
  const customTypes = {
    told: { base: "string", pattern: "a+", pattern_description: "Only the letter a." },
    bare: { base: "string", pattern: "a+" },
  };
  const check = (definition) => () => validateArgIn(definition, "b", { customTypes });
  refuses(check({ type: "told" }), "invalid_arguments", /Only the letter a\./);
  refuses(check({ type: "bare", pattern_description: "Mine." }), "invalid_arguments", /Mine\./);
  const replaced = { type: "bare", pattern: "b", pattern_description: "Only b." };
  refuses(check(replaced), "invalid_arguments", /matches a\+ as a whole/);
});

Deno.test("allow_underscore admits the names of DNS records, within the scope", () => {
  const name = { type: "scope_target", allow_underscore: true, scope_check: true };
  const scope = { allowed_domains: ["*.example.com"], blocked_domains: ["_acme.example.com"] };
  const { pattern } = schemaOf('type = "scope_target", allow_underscore = true');
  for (const good of ["_dmarc.example.com", "_sip._tcp.example.com", "s1._domainkey.example.com"]) {
    assert.equal(validateArgIn(name, good, { scope }), good);
    assert.match(good, new RegExp(pattern));
    refuses(() => validateArg({ type: "scope_target" }, good), "invalid_arguments", /hostname/);
  }
  for (const outside of ["_dmarc.example.org", "_ACME.example.com"]) {
    refuses(() => validateArgIn(name, outside, { scope }), "out_of_scope", /not in scope/);
  }
  refuses(() => validateArgIn(name, "_a..example.com", { scope }), "invalid_arguments", /hostname/);
});

Deno.test("a joined list of free text reaches a query whole", async () => {
  const args = argsToml({
    labels: 'type = "literal_text", list = true, max_items = 5, join = ","',
  });
  const tool = httpTool("http://127.0.0.1/", { args, http: 'query.labels = "{labels}"' });
  const { http_url } = await execute(tool, { labels: ["R&D", "won't (yet)"] }, { dryRun: true });
  assert.deepEqual([...new URL(http_url).searchParams], [["labels", "R&D,won't (yet)"]]);
});

Deno.test("free text may be a parameter of a fixed shell script, and never its code", () => {
  const parts = {
    args: argsToml({ v: 'type = "literal_text"' }),
    tool: "allow_interpreter = true",
  };
  const toml = (...exec: string[]) => commandToml(exec, parts);
  const fixed = loadManifestFromString(toml("sh", "-c", 'printf %s "$1"', "sh", "{v}"));
  assert.equal(buildCommand(fixed, { v: "$(id) 'a'" }).argv.at(-1), "$(id) 'a'");
  const unfixed = [
    ["sh", "-c", "{v}"],
    ["sh", "-c", "echo {v}", "sh"],
    ["sh", "-c", "true", "{v}"],
    ["sh", "-c", "-o", "errexit", "{v}"],
    ["python3", "-c", "pass", "x", "{v}"],
  ];
  for (const exec of unfixed) refusesToLoad(toml(...exec), /could run it as code/);
});
