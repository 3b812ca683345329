import assert from "node:assert/strict";
import { compileManifest } from "../../src/manifest/compile.ts";
import { loadPolicies } from "../../src/policy/cedar/policies.ts";
import { tempProject } from "../support/project.ts";
import { BROWSER, operation, PERMIT_ALL, policiesOf } from "./support.ts";

const ask = (policies, changes = {}) =>
  policies.decide({
    principal: "local",
    operation: operation("ping"),
    args: {},
    approved: false,
    ...changes,
  });

const permitWhen = (condition: string) =>
  policiesOf(`permit (principal, action, resource) when { ${condition} };`);

Deno.test("only a folder that was found by walking may be without policies", async () => {
  using folder = tempProject({ "notes.txt": "", ".#p.cedar": "junk" });
  assert.equal(await loadPolicies({ dir: folder.dir, walked: true }), undefined);
  for (const [dir, cause] of [[folder.dir, /no \*\.cedar/], [folder.path("gone"), /cannot read/]]) {
    const policies = await loadPolicies({ dir, walked: false });
    assert.equal(policies.error.code, "invalid_config");
    assert.equal(ask(policies).allowed, false);
    assert.match(ask(policies).reason, cause);
  }
});

Deno.test("a file or a folder that anyone can write to denies", async () => {
  for (const name of ["p.cedar", "."]) {
    using folder = tempProject({ "p.cedar": PERMIT_ALL });
    Deno.chmodSync(folder.path(name), 0o777);
    const decision = ask(await loadPolicies({ dir: folder.dir, walked: true }));
    assert.equal(decision.allowed, false);
    assert.match(decision.reason, /writ/);
  }
});

Deno.test("every call needs a permit", async () => {
  assert.deepEqual(ask(await policiesOf("// nothing yet\n")), {
    allowed: false,
    policies: [],
    reason: 'no Cedar policy permits Agent::"local" to do Tool::Action::"ping" on Tool::"ping" ' +
      "with these arguments",
  });
});

Deno.test("policies are named by @id, or by file and place in it", async () => {
  const each = Array.from(
    { length: 12 },
    (_, n) => `// a; "b\nforbid (principal == Agent::"a;//\\"${n + 1}", action, resource);\n`,
  );
  const policies = await policiesOf({
    "a.cedar": `@id("__proto__") ${PERMIT_ALL}`,
    "b.cedar": each.join(""),
  });
  assert.deepEqual(ask(policies), { allowed: true, policies: ["__proto__"] });
  assert.deepEqual(ask(policies, { principal: 'a;//"11' }), {
    allowed: false,
    policies: ["b.cedar#11"],
    reason: "forbidden by Cedar policy 'b.cedar#11' (b.cedar:22)",
  });
});

Deno.test("a forbid that fails denies, where Cedar alone would allow", async () => {
  const policies = await policiesOf(
    `${PERMIT_ALL}\n@id("typo") forbid (principal, action, resource) when { context.nope };`,
  );
  const decision = ask(policies);
  assert.deepEqual([decision.allowed, decision.policies], [false, ["typo"]]);
  assert.match(decision.reason, /'typo' \(p.cedar:2\) could not be evaluated: .*`nope`/);
});

Deno.test("one broken file denies everything, and says where and why", async () => {
  const cases = [
    ["// ééééééééé\npermit (principal,\n action resource\n);", /unexpected token[^]*b.cedar:3/],
    [
      "// “fine”\n\npermit (principal == Agent::“a”, action, resource);",
      /smart quote[^]*b.cedar:3/,
    ],
    ["\nforbid (principal == ?principal, action, resource);", /b.cedar:2[^]*templates/],
    [`\n@id("all") ${PERMIT_ALL}`, /two policies are named 'all'[^]*b.cedar:2[^]*a.cedar:1/],
    [new Uint8Array([0x2f, 0x2f, 0xe9, 0x0a]), /b.cedar/],
  ];
  for (const [text, cause] of cases) {
    const policies = await policiesOf({ "a.cedar": `@id("all") ${PERMIT_ALL}`, "b.cedar": text });
    assert.equal(ask(policies).allowed, false);
    assert.match(ask(policies).reason, cause);
    assert.match(policies.error.message, cause);
  }
});

Deno.test("files from Windows editors load", async () => {
  const text = `\ufeff// “quotes” in a comment\r\npermit (\r\nprincipal, action, resource);\r\n`;
  const utf16 = new Uint8Array(Uint16Array.from(text, (unit) => unit.charCodeAt(0)).buffer);
  for (const content of [text, utf16]) {
    assert.equal(ask(await policiesOf({ "p.cedar": content })).allowed, true);
  }
});

Deno.test("each load keeps its own policies, past any number of reloads", async () => {
  const loads = [];
  for (let n = 0; n < 40; n++) loads.push(await permitWhen(`principal == Agent::"${n}"`));
  for (const [n, policies] of [...loads.entries(), ...[...loads.entries()].reverse()]) {
    assert.equal(ask(policies, { principal: `${n}` }).allowed, true);
    assert.equal(ask(policies, { principal: `${n + 1}` }).allowed, false);
  }
});

Deno.test("[tool.cedar] gives the action and the resource", async () => {
  const policies = await policiesOf(`
    permit (principal, action == PenTest::Target::Action::"scan", resource is PenTest::Target)
    when {
      resource == PenTest::Target::"nmap" && resource.tool_name == "nmap" &&
      resource.version == "1.2.0" && resource.risk_tier == "medium" &&
      !(resource has sub_command) && context.has_human_approval
    };`);
  const tool = 'risk_tier = "medium"\ncedar = { resource = "PenTest::Target", action = "scan" }';
  const nmap = operation("nmap", {}, tool);
  assert.equal(ask(policies, { operation: nmap, approved: true }).allowed, true);
  assert.equal(ask(policies, { operation: nmap }).allowed, false);
  assert.equal(ask(policies, { approved: true }).allowed, false);
});

Deno.test("a browser's commands differ, and its page is absent until there is one", async () => {
  const policies = await permitWhen(`
    resource.base_tool == "web" && resource.sub_command == "go_back" &&
    resource.tool_name == "web.go_back" && resource.risk_tier == "high" && context has page &&
    context.page == { domain: "example.com", is_authenticated: false, tab_count: 2 }`);
  const named = (name: string) => compileManifest(BROWSER).operations.find((o) => o.name === name);
  const pageState = { domain: "example.com", is_authenticated: false, tab_count: 2, title: "x" };
  assert.equal(ask(policies, { operation: named("web.go_back"), pageState }).allowed, true);
  assert.equal(ask(policies, { operation: named("web.snapshot"), pageState }).allowed, false);
  assert.match(ask(policies, { operation: named("web.go_back") }).reason, /^no Cedar policy/);
});

Deno.test("a caller's name that is not Unicode denies", async () => {
  const decision = ask(await policiesOf(PERMIT_ALL), { principal: "\ud800" });
  assert.deepEqual([decision.allowed, /not valid Unicode/.test(decision.reason)], [false, true]);
});
