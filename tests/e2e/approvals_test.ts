import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { connectHttp, startHttp } from "../support/mcp_client.ts";
import { eventually, type TempProject, tempProject } from "../support/project.ts";

const SCANNER = "the-token-of-the-scanner";
const LEAD = "the-token-of-the-lead-agent";
const SERVE = ["--approvals", "queue", "--token-file", "tokens.toml"];

const POLICIES = `@id("scanner-lab")
permit (principal == Agent::"scanner", action == Tool::Action::"probe", resource)
when { context.args.target has ip && context.args.target.ip.isInRange(ip("10.0.1.0/24")) };

@id("lead-with-approval")
permit (principal == Agent::"lead", action, resource) when { context.has_human_approval };

@id("never-the-gateway")
forbid (principal, action, resource)
when { context.args.target has ip && ip("10.0.1.1").isInRange(context.args.target.ip) };
`;

const PROBE = `[tool]
name = "probe"
version = "1.0.0"
binary = "echo"
description = "Prints its target"
[args.target]
type = "scope_target"
required = true
description = "A host"
[args.password]
type = "string"
sensitive = true
description = "A password"
[command]
exec = ["echo", "{target}", "{password}"]
[output]
format = "text"
`;

function governedProject() {
  const project = tempProject({ "tools/probe.clad.toml": PROBE, "policies/team.cedar": POLICIES });
  project.write("tokens.toml", `[tokens]\n"${SCANNER}" = "scanner"\n"${LEAD}" = "lead"\n`, 0o600);
  return project;
}

const approvals = (project: TempProject, ...args: string[]) => cli(project, ["approvals", ...args]);

/** Makes a call that needs approval, and gives its job. */
async function park(client, args) {
  const job = await client.call("probe", args);
  assert.equal(job.data?.status, "awaiting_approval", job.text);
  return { job, id: job.data.approval_id as string };
}

Deno.test("two callers, one queued approval, and a ledger that tells the story", async () => {
  using project = governedProject();
  await using server = await startHttp(project, SERVE);
  await using scanner = await connectHttp(server.url, { token: SCANNER });
  await using lead = await connectHttp(server.url, { token: LEAD });
  const probe = async (client, target: string) =>
    client.finish(await client.call("probe", { target }));

  assert.equal((await probe(scanner, "10.0.1.7")).data.status, "success");
  assert.match(
    (await probe(scanner, "10.0.2.7")).text,
    /no Cedar policy permits Agent::.{1,2}scanner/,
  );
  // Approval could not help, so nobody is asked.
  assert.match((await probe(lead, "10.0.1.1")).text, /never-the-gateway/);

  const args = { target: "10.0.2.7", password: "correct-horse" };
  const first = await park(lead, args);
  const [listed, shown] = await Promise.all([
    approvals(project, "list", "--json"),
    approvals(project, "show", first.id),
  ]);
  assert.deepEqual(listed.json.map(({ id }) => id), [first.id]);
  assert.match(
    shown.stdout,
    /: pending\n[^]*Caller: +lead\n[^]*Command: +echo 10.0.2.7 .*redacted/,
  );
  assert.doesNotMatch(listed.stdout + shown.stdout, /correct-horse/);
  assert.equal((await approvals(project, "grant", first.id, "--by", "on-call")).code, 0);
  assert.equal((await lead.finish(first.job)).data.status, "success");

  // The grant is spent: the same call waits again.
  const second = await park(lead, args);
  await approvals(project, "deny", second.id, "--by", "on-call", "--reason", "once is enough");
  const denied = await lead.finish(second.job);
  assert.deepEqual([denied.isError, /once is enough/.test(denied.text)], [true, true]);

  const [verified, calls] = await Promise.all([
    cli(project, ["evidence", "verify", "--json"]),
    cli(project, ["evidence", "list", "--json"]),
  ]);
  assert.deepEqual([verified.code, verified.json.ok, verified.json.outputs], [0, true, 2]);
  assert.deepEqual(calls.json.calls.map(({ principal, status }) => `${principal} ${status}`), [
    "scanner success",
    "scanner refused",
    "lead refused",
    "lead success",
    "lead refused",
  ]);
  const [allowed, unpermitted, forbidden, granted, turnedDown] = await Promise.all(
    calls.json.calls.map(async ({ scan_id }) =>
      (await cli(project, ["evidence", "show", scan_id, "--json"])).json.records[0]
    ),
  );
  assert.deepEqual([allowed.policies, allowed.approver], [["scanner-lab"], undefined]);
  assert.deepEqual([unpermitted.code, unpermitted.args.target], ["policy_denied", "10.0.2.7"]);
  assert.match(forbidden.message, /never-the-gateway/);
  assert.deepEqual([granted.policies, granted.approver], [["lead-with-approval"], "on-call"]);
  assert.deepEqual(granted.args, { target: "10.0.2.7", password: "[redacted]" });
  assert.match(turnedDown.message, /denied by on-call: once is enough/);
});

Deno.test("racing answers give one, and an ended call cannot be granted", async () => {
  using project = governedProject();
  await using server = await startHttp(project, SERVE);
  await using lead = await connectHttp(server.url, { token: LEAD });
  const raced = await park(lead, { target: "10.0.2.1" });
  const cancelled = await park(lead, { target: "10.0.2.2" });
  const orphan = await park(lead, { target: "10.0.2.3" });

  const answers = await Promise.all(
    ["grant", "deny", "grant"].map((action) => approvals(project, action, raced.id, "--json")),
  );
  assert.deepEqual(answers.map(({ code }) => code).sort(), [0, 1, 1]);
  const ran = (await lead.finish(raced.job)).data?.status === "success";
  assert.equal(answers.find(({ code }) => code === 0)!.json.state, ran ? "granted" : "denied");

  await lead.call("toolclad_cancel_job", { job_handle: cancelled.job.data.job_handle });
  await eventually(async () =>
    (await approvals(project, "show", cancelled.id, "--json")).json.state === "cancelled"
  );
  Deno.kill(server.pid, "SIGKILL");
  await server.stop();
  const [late, abandoned, list, unknown, usage] = await Promise.all([
    approvals(project, "grant", cancelled.id),
    approvals(project, "grant", orphan.id),
    approvals(project, "list"),
    approvals(project, "show", "0123456789ab", "--json"),
    approvals(project, "grant"),
  ]);
  assert.deepEqual([late.code, /cancelled/.test(late.stderr)], [1, true]);
  assert.deepEqual([abandoned.code, /abandoned/.test(abandoned.stderr)], [1, true]);
  assert.match(list.stdout, /^No call is waiting/);
  assert.equal(unknown.json.error.code, "not_found");
  assert.equal(usage.code, 2);
});
