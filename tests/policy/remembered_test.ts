import assert from "node:assert/strict";
import { loadCedar } from "../../src/policy/cedar/engine.ts";
import { buildRequest } from "../../src/policy/cedar/request.ts";
import { operation, PERMIT_ALL, policiesOf } from "./support.ts";

const tool = operation("ping", {
  word: 'type = "string"',
  count: 'type = "integer"',
  address: 'type = "ip_address"',
});
const plain = { principal: "local", operation: tool, args: {}, approved: false };
const host = (name, sudo) => ({ host: { name, groups: ["web"] }, sudo });

const QUESTIONS = [
  {},
  { args: { word: "a" } },
  { args: { word: "b" } },
  { args: { word: "a", count: 1 } },
  { args: { word: "a", count: 2 } },
  { args: { address: "192.0.2.1" } },
  { args: { address: "127.0.0.1" } },
  { approved: true },
  { principal: "other" },
  { groups: ["ops"] },
  { operation: operation("ping", {}, "read_only = true") },
  { remote: host("one", false) },
  { remote: host("one", true) },
  { remote: host("two", false) },
].map((changes) => ({ ...plain, ...changes }));

/** Each way in which a policy can reach a part of the request. */
const CONDITIONS = [
  'context.args.word == "a"',
  'context["args"]["word"] == "a"',
  "context.args has count",
  "context has args.count && context.args.count > 1",
  "context has host",
  "context has host && context.host.sudo",
  'context has host.name && context.host.name == "two"',
  'context.args == { word: "a" }',
  '[context.args].contains({ word: "a", count: 2 })',
  "{ all: context }.all.args has count",
  '{ ".": context.args, "has": 1 }["."] has count',
  "(if context.has_human_approval then context.time else context.args) has word",
  "context.args has address && context.args.address.isLoopback()",
  "context.args has address && context.args.address has part",
  "context.has_human_approval",
  'principal == Agent::"other"',
  'principal in Group::"ops"',
  "resource.read_only",
];

Deno.test("a decision is the engine's own on the whole request, however often it is asked", async () => {
  const cedar = await loadCedar();
  for (const condition of CONDITIONS) {
    const text = `${PERMIT_ALL} forbid (principal, action, resource) when { ${condition} };`;
    const policies = await policiesOf(text);
    const expected = QUESTIONS.map((question) => {
      const { request } = buildRequest(question);
      const { response } = cedar.isAuthorized({ ...request, policies: { staticPolicies: text } });
      return response.decision === "allow" && response.diagnostics.errors.length === 0;
    });
    assert.equal(new Set(expected).size, 2, `${condition} tells no calls apart`);
    for (const round of ["first", "second"]) {
      const given = QUESTIONS.map((question) => policies.decide(question).allowed);
      assert.deepEqual(given, expected, `${condition}, the ${round} time`);
    }
  }
});

Deno.test("a decision that reads the time changes with the time", async () => {
  const RealDate = Date;
  let now;
  globalThis.Date = class extends RealDate {
    constructor(...given) {
      super(...given.length > 0 ? given : [now ?? RealDate.now()]);
    }
  };
  try {
    for (
      const condition of [
        "context.time.hour < 17",
        "context.time.minute == 59",
        'context.time.now < datetime("2030-01-01T17:00:00Z")',
        "{ clock: context.time }.clock.hour < 17",
      ]
    ) {
      const policies = await policiesOf(
        `permit (principal, action, resource) when { ${condition} };`,
      );
      now = "2030-01-01T16:59:59.999Z";
      assert.equal(policies.decide(plain).allowed, true, condition);
      now = "2030-01-01T17:00:00.000Z";
      assert.equal(policies.decide(plain).allowed, false, condition);
    }
  } finally {
    globalThis.Date = RealDate;
  }
});

Deno.test("a caller that changes a decision does not change the next one", async () => {
  const policies = await policiesOf(`@id("all") ${PERMIT_ALL}`);
  policies.decide(plain).policies.push("forged");
  assert.deepEqual(policies.decide(plain).policies, ["all"]);
});
