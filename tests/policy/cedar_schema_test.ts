import assert from "node:assert/strict";
import { compileManifest } from "../../src/manifest/compile.ts";
import { checkPolicies } from "../../src/policy/cedar/check.ts";
import { loadCedar } from "../../src/policy/cedar/engine.ts";
import { generatePolicies } from "../../src/policy/cedar/generate.ts";
import { buildRequest } from "../../src/policy/cedar/request.ts";
import { cedarSchema } from "../../src/policy/cedar/schema.ts";
import { FORMS } from "../../src/policy/cedar/values.ts";
import { BROWSER, operation, policiesOf } from "./support.ts";

const SHARED = 'cedar = { resource = "Net::Target", action = "probe" }';
const TARGET = 'type = "scope_target", required = true';
const SCAN = operation("scan", { target: TARGET, port: 'type = "port", required = true' }, SHARED);
const PING = operation("ping", { target: TARGET, count: 'type = "integer", default = 1' }, SHARED);

const check = (text: string, operations) => checkPolicies([{ path: "p.cedar", text }], operations);

Deno.test("real requests fit the schema, for every type of argument", async () => {
  const samples = {
    integer: 1,
    port: 80,
    number: 1.5,
    boolean: true,
    duration: "5m",
    ip_address: "::1",
    cidr: "10.0.0.0/8",
    scope_target: "example.com",
    url: "http://10.0.1.5/",
  };
  const extra = { enum: ', allowed = ["a"]', regex_match: ', pattern = "a"' };
  const types = Object.keys(FORMS);
  const tool = operation("all", {
    ...Object.fromEntries(types.map((type) => [type, `type = "${type}"${extra[type] ?? ""}`])),
    many: 'type = "scope_target", list = true, max_items = 2',
  });
  const args = Object.fromEntries(types.map((type) => [type, samples[type] ?? "a"]));
  const browser = compileManifest(BROWSER).operations;
  const questions = [
    { operation: tool, args: { ...args, many: ["example.com", "10.0.1.0/24"] } },
    { operation: tool, args: {} },
    { operation: SCAN, args: { target: "10.0.1.5", port: 22 } },
    { operation: PING, args: { target: "10.0.1.5", count: 1 } },
    { operation: browser[0], args: {} },
    {
      operation: browser[1],
      args: {},
      pageState: { domain: "example.com", is_authenticated: true, tab_count: 1 },
    },
  ];
  const cedar = await loadCedar();
  const schema = cedarSchema([tool, SCAN, PING, ...browser]).text;
  for (const question of questions) {
    const { request } = buildRequest({ principal: "a", approved: false, ...question });
    const answer = cedar.isAuthorized({ ...request, schema, validateRequest: true, policies: {} });
    assert.equal(answer.type, "success", JSON.stringify(answer));
  }
});

Deno.test("under a shared action, an argument that only some tools have is optional", async () => {
  const { errors } = await check(
    `permit (principal, action, resource) when { context.args.target.text == "a" };
     permit (principal, action, resource) when { context.args has port && context.args.port > 1 };
     // é
     permit (principal, action, resource)
     when { context.args.port > 1 };`,
    [SCAN, PING],
  );
  assert.deepEqual(errors.map(({ line }) => line), [5]);
  assert.match(errors[0].message, /optional attribute `args.port`/);
});

Deno.test("an argument with two types under one action is reported", async () => {
  const other = operation("other", { port: 'type = "string"' }, SHARED);
  const { errors, warnings } = await check("permit (principal, action, resource);", [SCAN, other]);
  assert.deepEqual(errors, []);
  assert.match(warnings[0].message, /'port' is left out .* 'scan', 'other'/);
});

Deno.test("check finds what would be silently false or would fail, once each", async () => {
  const tools = [SCAN, operation("a", { target: TARGET }), operation("b", { target: TARGET })];
  const cases = [
    ['context.args has port && context.args.port == "22"', /Long and String/],
    ['context.args.tagret.text == "a"', /no such argument/],
    ['context.args.target.isInRange(ip("10.0.0.0/8"))', /has ip &&/],
    ['context.args.target.ip.isInRange(ip("10.0.0.0/8"))', /optional attribute/],
  ];
  for (const [condition, cause] of cases) {
    const policy = `forbid (principal, action, resource) when { ${condition} };`;
    const { errors } = await check(policy, tools);
    assert.equal(errors.length, 1, JSON.stringify(errors));
    assert.match(`${errors[0].message} ${errors[0].help}`, cause);
  }
});

Deno.test("generated policies validate, and allow what the manifests allow", async () => {
  const gated = [
    operation("high", {}, 'risk_tier = "high"'),
    operation("critical", {}, `risk_tier = "critical"\n${SHARED}`),
    operation("asks", {}, "human_approval = true"),
    compileManifest(BROWSER).operations.find(({ name }) => name === "web.go_back"),
  ];
  const free = [operation("low", {}, SHARED), operation("medium", {}, 'risk_tier = "medium"')];
  const text = generatePolicies([...gated, ...free]);
  const { errors, warnings } = await check(text, [...gated, ...free]);
  assert.deepEqual([errors, warnings], [[], []]);
  const policies = await policiesOf(text);
  const answers = (tool) =>
    [false, true].map((approved) =>
      policies.decide({ principal: "a", operation: tool, args: {}, approved }).allowed
    );
  for (const tool of gated) assert.deepEqual(answers(tool), [false, true]);
  for (const tool of free) assert.deepEqual(answers(tool), [true, true]);
  assert.deepEqual(answers(operation("added_later", {}, SHARED)), [false, false]);
});

/** The loader may refuse such names; the generator must not rely on that. */
function renamed(name: string, cedar) {
  return { ...PING, name, tool: { ...PING.tool, cedar } };
}

Deno.test("a manifest's text stays text in policies and in the schema", async () => {
  const text = 'x", resource);\npermit (principal, action, resource); // \\u{41}\\\u202e\r\0é';
  const tool = renamed(text, { resource: "A", action: text });
  const generated = generatePolicies([tool]);
  const report = await check(generated, [tool]);
  assert.deepEqual([report.policies, report.errors], [[`permit:${text}`], []]);
  const policies = await policiesOf(generated);
  const ask = (operation) =>
    policies.decide({ principal: "a", operation, args: {}, approved: true });
  assert.deepEqual([ask(tool).allowed, ask(PING).allowed], [true, false]);

  for (const resource of ['A::Action::"x", resource); //', "A::", "in", "A::Agent", "A\n"]) {
    const bad = renamed("bad", { resource, action: "x" });
    assert.throws(() => generatePolicies([bad]), { code: "invalid_manifest" });
    assert.match(ask(bad).reason, /tool.cedar.resource of 'bad'/);
  }
});
