import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compilePolicies } from "../../src/policy/cedar/decide.ts";
import { timeOf } from "../../src/policy/cedar/facts.ts";
import { openToolbox } from "../../src/toolbox/toolbox.ts";
import { manifest } from "../e2e/serve_fixture.ts";
import { libraryProject } from "../support/project.ts";

async function operationWith(tool = "") {
  const args = '[args.n]\ntype = "integer"\nrequired = true';
  using project = libraryProject({
    "tools/t.clad.toml": manifest("t", ["echo", "{n}"], { args, tool }),
  });
  return (await openToolbox(project.dir)).snapshot().operations.get("t");
}

const compile = (text: string) => compilePolicies([{ path: "p.cedar", text }]);
const permitIf = (condition: string) =>
  compile(`permit (principal, action, resource) when { ${condition} };`);

Deno.test("policies see groups, the time, and hints with their cautious defaults", async () => {
  const holds = async (condition, tool = "") =>
    (await permitIf(condition)).decide({
      principal: "a",
      groups: ["sre"],
      operation: await operationWith(tool),
      args: { n: 1 },
      approved: false,
    }).allowed;
  assert.ok(await holds('principal in Group::"sre" && !(principal in Group::"dev")'));
  assert.ok(await holds('context.time.now > datetime("2020-01-01") && context.time.weekday > 0'));
  assert.ok(await holds("!resource.read_only && resource.destructive && !resource.idempotent"));
  assert.ok(
    await holds(
      "resource.read_only && !resource.destructive && resource.idempotent",
      "read_only = true",
    ),
  );
  const { weekday, hour, minute } = timeOf(new Date("2026-03-01T23:05:00Z"));
  assert.deepEqual([weekday, hour, minute], [7, 23, 5]);
});

Deno.test("a tool is ruled out by what is known of the caller, and never by what is not yet known", async () => {
  const operation = await operationWith();
  for (
    const [condition, ruledOut] of [
      ['principal in Group::"dev" && context.args.n < 3', true],
      ['!(context.has_human_approval || principal == Agent::"a")', true],
      ["resource.read_only", true],
      ['principal in Group::"dev" || context.args.n < 3', false],
      ["context.time.hour > 24", false],
      ["context.args.n == 9007199254740993", false],
      ["resource.no_such_attribute", false],
    ]
  ) {
    const reason = (await permitIf(condition)).rulesOut({
      principal: "a",
      groups: ["sre"],
      operation,
    });
    assert.equal(reason !== undefined, ruledOut, condition);
  }
});

Deno.test("no call is allowed of a tool that was ruled out", async () => {
  const operation = await operationWith();
  const atom = fc.constantFrom(
    'principal in Group::"sre"',
    "resource.read_only",
    "context.has_human_approval",
    "context.args.n < 1",
    "context has host",
  );
  const { condition } = fc.letrec((tie) => ({
    condition: fc.oneof(
      { maxDepth: 3 },
      atom,
      tie("condition").map((a) => `!(${a})`),
      fc.tuple(tie("condition"), fc.constantFrom("&&", "||", "=="), tie("condition")).map((
        [a, op, b],
      ) => `(${a}) ${op} (${b})`),
      fc.tuple(tie("condition"), tie("condition"), tie("condition")).map(([a, b, c]) =>
        `if ${a} then ${b} else ${c}`
      ),
    ),
  }));
  const policy = (effect) =>
    fc.tuple(fc.constantFrom("when", "unless"), condition).map(([kind, body]) =>
      `${effect} (principal, action, resource) ${kind} { ${body} };`
    );
  let ruledOut = 0;
  await fc.assert(
    fc.asyncProperty(policy("permit"), policy("forbid"), async (permit, forbid) => {
      const policies = await compile(`${permit}\n${forbid}`);
      const asked = { principal: "a", groups: ["sre"], operation };
      if (policies.rulesOut(asked) === undefined) return;
      ruledOut++;
      for (const [n, approved] of [[0, false], [0, true], [1, false], [1, true]]) {
        assert.equal(policies.decide({ ...asked, args: { n }, approved }).allowed, false);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
  assert.ok(ruledOut > 20);
});
