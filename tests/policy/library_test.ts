import assert from "node:assert/strict";
import { GateDecision, openToolbox } from "../../mod.ts";
import { libraryProject } from "../support/project.ts";
import { BROWSER, manifest, PERMIT_ALL } from "./support.ts";

const NOTE = {
  "tools/note.clad.toml": manifest("note", { text: 'type = "string", sensitive = true' }),
};

async function open(project) {
  const toolbox = await openToolbox(project.dir, { handlers: { note: () => ({ done: true }) } });
  return Object.assign(toolbox, { [Symbol.asyncDispose]: () => toolbox.close() });
}

Deno.test("a reload takes up changed policies, and a broken one denies until mended", async () => {
  using project = libraryProject({ ...NOTE, "policies/p.cedar": PERMIT_ALL });
  await using toolbox = await open(project);
  const after = async (text: string) => {
    project.write("policies/p.cedar", text);
    await toolbox.reload();
    return toolbox.call("note");
  };
  await assert.rejects(after(`${PERMIT_ALL} forbid (`), {
    code: "policy_denied",
    message: /p.cedar:1/,
  });
  await assert.rejects(after("// none"), { message: /no Cedar policy permits/ });
  await assert.rejects(after(""), { message: /the policy file is empty/ });
  assert.equal((await after(PERMIT_ALL)).status, "success");
});

Deno.test("a policy's demand is met only by an approver, and a denial asks nobody", async () => {
  using project = libraryProject({
    ...NOTE,
    "policies/p.cedar":
      'permit (principal == Agent::"a", action, resource) when { context.has_human_approval };',
  });
  await using toolbox = await open(project);
  const call = (principal: string, gate) => toolbox.call("note", {}, { principal, gate });
  await assert.rejects(call("a", GateDecision.allow), { code: "approval_required" });
  assert.equal((await call("a", () => GateDecision.approve("on-call"))).status, "success");
  await assert.rejects(call("b", () => assert.fail("asked")), { code: "policy_denied" });
});

Deno.test("a failing policy does not give a sensitive value away", async () => {
  using project = libraryProject({
    ...NOTE,
    "policies/p.cedar":
      "permit (principal, action, resource) when { ip(context.args.text).isIpv4() };",
  });
  await using toolbox = await open(project);
  for (const text of ["correct-horse", "correct\u00a0horse\u200d", "correct\u00adhorse"]) {
    const said = await toolbox.call("note", { text }, { dryRun: true })
      .then((preview) => JSON.stringify(preview), (error) => error.message);
    assert.doesNotMatch(said, /horse/);
  }
  await assert.rejects(toolbox.call("note", { text: "correct-horse" }), { message: /redacted/ });
});

const SESSION = `
[tool]
name = "db"
version = "1.0.0"
description = "A session"
binary = "sqlite3"
mode = "session"
[session]
startup_command = "sqlite3"
ready_pattern = "sqlite> $"
[session.commands.limit]
description = "Sets a limit"
pattern = '^\\.limit length (?P<size>[0-9]+)$'
risk_tier = "low"
[session.commands.limit.args.size]
type = "integer"
[output]
format = "text"
`;

Deno.test("policies see a session's groups, and a browser that has no page yet", async () => {
  using project = libraryProject({
    "tools/db.clad.toml": SESSION,
    "tools/web.clad.toml": BROWSER,
    "policies/p.cedar": `
      permit (principal, action == Tool::Action::"db.limit", resource)
      when { context.args.command like ".limit *" && context.args.size <= 100 };
      permit (principal, action, resource)
      when { context has page && context.page.domain == "example.com" };`,
  });
  await using toolbox = await open(project);
  const ruling = async (name: string, args = {}) =>
    (await toolbox.call(name, args, { dryRun: true })).authorization;
  assert.equal((await ruling("db.limit", { command: ".limit length 100" })).decision, "allow");
  assert.match((await ruling("db.limit", { command: ".limit length 101" })).reason, /^no Cedar/);
  assert.match((await ruling("web.snapshot")).reason, /^no Cedar/);
});

Deno.test("a sensitive value hides no other argument from the approver", async () => {
  using project = libraryProject({
    "tools/note.clad.toml": manifest("note", {
      db: 'type = "string"',
      text: 'type = "string", sensitive = true',
    }),
  });
  await using toolbox = await open(project);
  const plan = await toolbox.call("note", { db: "prod_old", text: "prod" }, { dryRun: true });
  assert.deepEqual({ ...plan.resolvedArgs }, { db: "prod_old", text: "[redacted]" });
});

Deno.test("an editor's lock file does not stand in for the last policy", async () => {
  using project = libraryProject({
    ...NOTE,
    "policies/p.cedar": "forbid (principal, action, resource);",
    "policies/.#p.cedar": "",
  });
  await using toolbox = await open(project);
  Deno.removeSync(project.path("policies/p.cedar"));
  await toolbox.reload();
  await assert.rejects(toolbox.call("note"), { code: "policy_denied" });
});

Deno.test("a caller and an approver must be names", async () => {
  using project = libraryProject(NOTE);
  await using toolbox = await open(project);
  for (const name of [42, null, ""] as never[]) {
    await assert.rejects(toolbox.call("note", {}, { principal: name }), { code: "usage" });
    const gate = () => GateDecision.approve(name);
    await assert.rejects(toolbox.call("note", {}, { gate }), { code: "policy_denied" });
  }
});

Deno.test("a forbid that wants approval is named, and one that fails denies", async () => {
  const forbid = (id: string, test: string) =>
    `@id("${id}") forbid (principal == Agent::"${id}", action, resource) when { ${test} };`;
  using project = libraryProject({
    ...NOTE,
    "policies/p.cedar": PERMIT_ALL + forbid("ask", "!context.has_human_approval") +
      forbid("typo", '!context.has_human_approval && context.args.txet == "x"'),
  });
  await using toolbox = await open(project);
  await assert.rejects(toolbox.call("note", {}, { principal: "ask" }), {
    message: /'ask' forbids it without approval/,
  });
  await assert.rejects(toolbox.call("note", {}, { principal: "typo", approve: true }), {
    message: /'typo'.*could not be evaluated/,
  });
});
