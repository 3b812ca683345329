/** What happens between a grant and the start of its call, and after it. */
import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { connectHttp, connectStdio, startHttp } from "../support/mcp_client.ts";
import { eventually } from "../support/project.ts";
import { manifest, serveProject, WORD } from "./serve_fixture.ts";
import { startTeam, teamConfig, tokenFile, tokenOf } from "./team_fixture.ts";

const locked = (name: string, more: string) =>
  manifest(name, [`./bin/${name}`, "{word}"], { args: WORD, tool: `lock = "one"\n${more}` });
const LOCKED = {
  "tools/hold.clad.toml": locked("hold", "timeout_seconds = 300"),
  "tools/mark.clad.toml": locked("mark", "human_approval = true"),
};
const passing = (time: string) => eventually(() => Date.now() > Date.parse(time));

Deno.test("a grant must still hold when its call's turn comes", async () => {
  await using team = await startTeam({ ...LOCKED, "toolclad.toml": teamConfig('lifetime = "4s"') });
  const { project, server, agent, ask, answer } = team;
  await agent.call("hold", { word: "lock" });
  await project.holding("lock");
  const late = await ask("late");
  const granted = (await answer("bob", late.id)).json;
  assert.equal(granted.ended_at, granted.answers[0].answered_at);

  const configure = async (text: string) => {
    const before = server.logs("reloaded").length;
    project.write("toolclad.toml", text);
    await eventually(() => server.logs("reloaded").length > before);
  };
  await configure(teamConfig().replace('"bob"', '"bob", "outsider"'));
  const [removed, withdrawn, kept] = [
    await ask("removed"),
    await ask("withdrawn"),
    await ask("kept"),
  ];
  await answer("alice", removed.id);
  await answer("outsider", withdrawn.id);
  await answer("bob", kept.id);
  await configure(teamConfig("", []).replace('"bob"', '"bob", "outsider"'));
  project.write("tokens.toml", tokenFile(["agent", "alice", "bob"]));
  assert.equal((await team.api("outsider", "approvals")).status, 401);
  await passing(granted.expires_at);
  project.release("lock");
  assert.match((await late.end()).text, /grant of request \w+ expired at/);
  assert.match((await removed.end()).text, /'alice' can no longer approve/);
  assert.match((await withdrawn.end()).text, /'outsider' can no longer approve/);
  assert.equal((await kept.end()).data.status, "success");
  assert.deepEqual(project.marks(), ["kept"]);
});

Deno.test("a grant of the queue on disk expires behind a lock too", async () => {
  using project = serveProject({ ...LOCKED, "toolclad.toml": '[approvals]\nlifetime = "3s"\n' });
  await using mcp = await connectStdio(project, ["--approvals", "queue", "--job-after", "0.2"]);
  await mcp.call("hold", { word: "lock" });
  await project.holding("lock");
  const job = await mcp.call("mark", { word: "late" });
  const id = job.data.approval_id;
  const { plan, expires_at } = JSON.parse(
    Deno.readTextFileSync(project.path(`.evidence/approvals/${id}.request.json`)),
  );
  const grant = {
    approval_version: 1,
    id,
    outcome: "granted",
    by: "ops",
    fingerprint: plan.fingerprint,
  };
  project.write(`.evidence/approvals/${id}.answer.json`, JSON.stringify(grant), 0o600);
  await passing(expires_at);
  project.release("lock");
  assert.match((await mcp.finish(job)).text, /grant of request \w+ expired at/);
  assert.deepEqual(project.marks(), []);
});

Deno.test("the caller and the ledger are told who cancelled a call", async () => {
  await using team = await startTeam(LOCKED);
  const { project, agent, api } = team;
  const jobs = [await agent.call("hold", { word: "runs" })];
  await project.holding("runs");
  jobs.push(await agent.call("hold", { word: "waits" }));
  for (const { id } of (await api("bob", "calls")).json.calls.reverse()) {
    assert.equal((await api("bob", `calls/${id}/cancel`, { method: "POST" })).status, 200);
  }
  for (const job of jobs) assert.match((await agent.finish(job)).text, /cancelled by 'bob'/);
  const [refused, ran] = await Promise.all((await api("bob", "ledger")).json.calls.map(
    async ({ scan_id }) =>
      (await cli(project, ["evidence", "show", scan_id, "--json"])).json.records,
  ));
  assert.match(refused[0].message, /cancelled by 'bob'/);
  assert.equal(ran[1].cancelled_by, "bob");
});

Deno.test("without [serve] url, a request's link has the first allowed host", async () => {
  using project = serveProject({ "tokens.toml": tokenFile(), "toolclad.toml": teamConfig() });
  await using server = await startHttp(project, [
    "--token-file",
    "tokens.toml",
    "--allow-host",
    "tools.example",
  ]);
  await using agent = await connectHttp(server.url, { token: tokenOf("agent") });
  const { hint } = (await agent.call("mark", { word: "a" })).data;
  assert.ok(hint.includes(` http://tools.example:${new URL(server.url).port}/console#/`), hint);
});
