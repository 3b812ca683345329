import assert from "node:assert/strict";
import { execute, generateMcpSchema, openToolbox, validateArg } from "../../../mod.ts";
import { validateJsonSchema } from "../../../src/core/schema/validate.ts";
import { describePlan } from "../../../src/policy/approvals/describe.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  httpToml,
  httpTool,
  refuses,
  refusesToLoad,
  rejects,
} from "../../support/manifests.ts";
import { libraryProject } from "../../support/project.ts";

const json = (keys = "") => argsToml({ v: `type = "json"${keys && `, ${keys}`}` });
const POST = 'method = "POST"\njson = "{v}"';

Deno.test("json takes any JSON, or its text, within its limits and schema", () => {
  const any = { type: "json" };
  const value = JSON.parse('{"a": [1, null, {"__proto__": "x"}], "": false}');
  for (const given of [value, JSON.stringify(value)]) {
    assert.deepEqual(validateArg(any, given), value);
  }
  assert.ok(Object.isFrozen(validateArg(any, value).a) && !Object.isFrozen(value.a));
  assert.equal(validateArg({ ...any, schema: { type: "string" } }, "[1]"), "[1]");
  assert.equal(validateArg(any, "[WIP] fix it"), "[WIP] fix it");
  assert.equal(validateArg({ ...any, schema: { type: "integer" } }, "7"), 7);
  const loop: unknown[] = [];
  loop.push(loop);
  const rows = [
    [{}, '{"a": ', /not valid JSON/],
    [{}, "[9007199254740993]", /past 2\^53/],
    [{}, [NaN], /number/],
    [{}, [new Date()], /not JSON/],
    [{}, { "\ud800": 1 }, /valid Unicode/],
    [{}, loop, /deeper than the limit of 32/],
    [{}, "[".repeat(5000) + "]".repeat(5000), /deeper than the limit/],
    [{ max_depth: 1 }, [[]], /limit of 1/],
    [{ max_length: 8 }, ["éééé"], /limit of 8 bytes/],
    [
      { schema: { items: { required: ["id"] } } },
      [{ id: 1 }, {}],
      /at \/1: missing required property 'id'/,
    ],
  ];
  for (const [keys, given, message] of rows) {
    refuses(() => validateArg({ ...any, ...keys }, given), "invalid_arguments", message);
  }
});

Deno.test("the served schema admits what a call does, references and null included", () => {
  const schema =
    `{ type = "array", items = { "$ref" = "#/$defs/n" }, "$defs" = { n = { pattern = "a+" } } }`;
  const tool = httpTool("http://127.0.0.1/", {
    args: json(`allow_null = true, schema = ${schema}`),
    http: POST,
  });
  const { inputSchema } = generateMcpSchema(tool);
  const fits = (v: unknown) => validateJsonSchema(inputSchema, { v }) === null;
  assert.deepEqual([["aa"], null, ["ab"], {}].map(fits), [true, true, false, false]);
  assert.match(JSON.stringify(inputSchema), /"\^\(\?:a\+\)\$"/);
});

Deno.test("json reaches stdin and a callback whole, and its text is never a placeholder", async () => {
  const v = [{ a: "{_secret:x}", b: ["{v}", null] }];
  using project = libraryProject({
    "tools/back.clad.toml": `[tool]\nname = "back"\ndispatch = "callback"\n${json()}\n[output]\n`,
  });
  const cat = commandTool(["cat"], { args: json(), command: 'stdin = "{v}"' });
  assert.equal((await execute(cat, { v })).results.raw_output, JSON.stringify(v));
  const toolbox = await openToolbox(project.dir, {
    handlers: { back: (args) => ({ got: args.v }) },
  });
  assert.deepEqual((await toolbox.call("back", { v }).finally(() => toolbox.close())).results, {
    got: v,
  });
});

Deno.test("json, null and empty values are refused at load where they have no form", () => {
  refusesToLoad(
    commandToml(["echo", "{v}"], { args: json() }),
    /JSON, which cannot stand in an argv/,
  );
  const text = (keys: string) => ({ args: argsToml({ v: `type = "string", ${keys}` }) });
  refusesToLoad(commandToml(["echo", "{v}"], text("allow_empty = true")), /an empty value/);
  refusesToLoad(commandToml(["echo", "{v}"], text("allow_null = true")), /may be null/);
  refusesToLoad(commandToml(["echo"], text("schema = {}")), /schema is not supported/);
  refusesToLoad(httpToml("http://a.example/{v}", { args: json() }), /the JSON of 'v' cannot stand/);
  const rows = {
    'schema = { type = "text" }': /unknown type 'text'/,
    "list = true, max_items = 2": /takes no list/,
    "sensitive = true": /must be text/,
    'schema = { type = "array" }, default = "{}"': /default is invalid/,
  };
  for (const [keys, message] of Object.entries(rows)) {
    refusesToLoad(httpToml("http://a.example/", { args: json(keys), http: POST }), message);
  }
});

Deno.test("a policy sees the keys and values in json, and an approver sees all of it", async () => {
  using project = libraryProject({
    "tools/probe.clad.toml": httpToml("http://127.0.0.1/", {
      args: json("required = true"),
      http: POST,
    }),
    "policies/a.cedar": `permit (principal, action, resource);
      forbid (principal, action, resource) when {
        context.args.v.values.contains("/users/*/role=\\"admin\\"") || context.args.v.keys.contains("/owner")
      };`,
  });
  const toolbox = await openToolbox(project.dir);
  try {
    for (const v of [{ users: [{}, { role: "admin" }] }, '{"\\u006fwner": {}}']) {
      await rejects(toolbox.call("probe", { v }), "policy_denied", /denied/);
    }
    const v = { users: [{ role: "guest" }], "a/owner": "\u202e" };
    const preview = await toolbox.call("probe", { v }, { dryRun: true });
    assert.equal(preview.authorization.decision, "allow");
    assert.match(
      describePlan(preview),
      /v = \{"users":\[\{"role":"guest"\}\],"a\/owner":"\\u\{202e\}"\}/,
    );
  } finally {
    await toolbox.close();
  }
});
