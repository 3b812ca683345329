import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { eventually, tempProject } from "../support/project.ts";

function echo(name: string, tool = "") {
  return `[tool]
name = "${name}"
version = "1.0.0"
binary = "echo"
description = "Prints its target"
${tool}
[args.target]
type = "scope_target"
required = true
description = "A host"
[args.id]
type = "integer"
description = "A number"
[command]
exec = ["echo", "{target}", "{id}"]
[output]
format = "text"
`;
}

const TOOLS = {
  "tools/scan.clad.toml": echo("scan"),
  "tools/wipe.clad.toml": echo("wipe", 'risk_tier = "high"'),
};

const LAB_ONLY = `@id("lab-only")
permit (principal == Agent::"scanner", action == Tool::Action::"scan", resource)
when { context.args.target has ip && context.args.target.ip.isInRange(ip("10.0.1.0/24")) };

@id("not-that-one")
forbid (principal, action, resource)
when { context.args has id && context.args.id == 9007199254740993 };
`;

Deno.test("a policy limits one agent to one range", async () => {
  using project = tempProject({ ...TOOLS, "policies/lab.cedar": LAB_ONLY });
  const as = (command: string, principal: string, ...args: string[]) =>
    cli(project, [command, "scan", "--json", "--principal", principal, ...args]);
  const [check, inside, outside, named, stranger, forbidden, neighbour] = await Promise.all([
    cli(project, ["policy", "check"]),
    as("run", "scanner", "--arg", "target=10.0.1.7"),
    as("run", "scanner", "--arg", "target=10.0.2.7", "--approve"),
    as("run", "scanner", "--arg", "target=example.com"),
    as("run", "other", "--arg", "target=10.0.1.7"),
    as("test", "scanner", "--arg", "target=10.0.1.7", "--arg", "id=9007199254740993"),
    as("test", "scanner", "--arg", "target=10.0.1.7", "--arg", "id=9007199254740992"),
  ]);
  assert.deepEqual([check.code, check.stdout, check.stderr], [0, "OK: 2 policies\n", ""]);
  assert.equal(inside.json.status, "success");
  for (const refused of [outside, named, stranger]) {
    assert.deepEqual([refused.code, refused.json.error.code], [1, "policy_denied"]);
  }
  assert.equal(forbidden.json.authorization.decision, "deny");
  assert.match(forbidden.json.authorization.reason, /'not-that-one' \(lab.cedar:5\)/);
  assert.deepEqual(neighbour.json.authorization, { decision: "allow", policies: ["lab-only"] });
});

Deno.test("generated policies check, and a permit does not lift approval", async () => {
  using project = tempProject({
    ...TOOLS,
    "open/all.cedar": "permit (principal, action, resource);",
  });
  project.write("policies/tools.cedar", (await cli(project, ["policy", "generate"])).stdout);
  const wipe = (...flags: string[]) =>
    cli(project, ["run", "wipe", "--json", "--arg", "target=10.0.1.7", ...flags]);
  const [check, schema, unapproved, permitted, approved] = await Promise.all([
    cli(project, ["policy", "check", "--json"]),
    cli(project, ["policy", "schema"]),
    wipe(),
    wipe("--policies", "open"),
    wipe("--approve"),
  ]);
  const policies = ["permit:scan", "permit:wipe", "approval:wipe"];
  assert.deepEqual(check.json, { ok: true, policies, errors: [], warnings: [] });
  assert.match(
    schema.stdout,
    /action "scan" appliesTo[^]*"target": ToolClad::Host,\s+"id"\?: Long/,
  );
  assert.equal(unapproved.json.error.code, "approval_required");
  assert.equal(permitted.json.error.code, "approval_required");
  assert.equal(approved.json.status, "success");
});

Deno.test("faults in policies are shown with their lines, and deny", async () => {
  using project = tempProject({
    ...TOOLS,
    "policies/a.cedar": "\npermit (principal == Agent::“local”, action, resource);",
    "typo/a.cedar": 'permit (principal, action, resource)\nwhen { context.args.targt.text == "" };',
  });
  const [run, quotes, typo, missing, usage] = await Promise.all([
    cli(project, ["run", "scan", "--arg", "target=10.0.1.7", "--approve"]),
    cli(project, ["policy", "check"]),
    cli(project, ["policy", "check", "--policies", "typo"]),
    cli(project, ["run", "scan", "--arg", "target=10.0.1.7", "--policies", "nowhere"]),
    cli(project, ["policy", "chek"]),
  ]);
  for (const { code, stdout, stderr } of [run, quotes]) {
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /smart quote[^]*a\.cedar:2/);
  }
  assert.equal(typo.code, 1);
  assert.match(typo.stderr, /args\.targt[^]*a\.cedar:2/);
  assert.deepEqual([missing.code, /nowhere/.test(missing.stderr)], [1, true]);
  assert.deepEqual([usage.code, /did you mean 'check'/.test(usage.stderr)], [2, true]);
});

Deno.test("serve --watch denies while a policy is broken", async () => {
  using project = tempProject({ ...TOOLS, "policies/lab.cedar": LAB_ONLY });
  await using server = await connectStdio(project, ["--watch", "--principal", "scanner"]);
  const scan = async () => server.finish(await server.call("scan", { target: "10.0.1.7" }));
  assert.equal((await scan()).data.status, "success");
  project.write("policies/lab.cedar", `${LAB_ONLY}forbid (`);
  await eventually(async () => /cannot be used[^]*lab\.cedar:8/.test((await scan()).text));
  project.write("policies/lab.cedar", LAB_ONLY);
  await eventually(async () => (await scan()).data?.status === "success");
});
