import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { APPROVE, CLIENTS, connectHttp, connectStdio, startHttp } from "../support/mcp_client.ts";
import { eventually } from "../support/project.ts";
import { ALICE, BOB, modernCall, postCall, serveProject, TOKENS } from "./serve_fixture.ts";

Deno.test("an answer holds once, for the caller and the arguments that it was asked about", async () => {
  using project = serveProject(TOKENS);
  await using server = await startHttp(project, ["--token-file", "tokens.toml"]);
  const mark = (token, word, extra) =>
    postCall(server.url, token, modernCall("mark", { word }, extra));
  const ask = async (word) => (await mark(ALICE, word)).requestState;
  const answer = async (token, word, requestState) =>
    (await mark(token, word, { requestState, inputResponses: { approval: APPROVE() } }))
      .content[0].text;

  assert.match(await answer(ALICE, "unasked", undefined), /never asked for/);
  assert.match(await answer(ALICE, "forged", "0".repeat(32)), /never asked for/);
  assert.match(await answer(ALICE, "swapped", await ask("shown")), /other arguments/);
  const ticket = await ask("once");
  assert.match(await answer(BOB, "once", ticket), /never asked for/);
  assert.match(await answer(ALICE, "once", ticket), /"status":"success"/);
  assert.match(await answer(ALICE, "once", ticket), /has been used/);
  assert.deepEqual(project.marks(), ["once"]);
});

Deno.test("a client that cannot be asked is told why, and no argument approves", async () => {
  using project = serveProject();
  await using server = await startHttp(project);
  for (const client of CLIENTS) {
    await using mcp = await connectHttp(server.url, { client });
    const reply = await mcp.call("mark", { word: "a" });
    assert.ok(reply.isError);
    assert.match(
      reply.text,
      /approval_required.*human approval.*cannot be asked.*--approvals queue/,
    );
    assert.ok((await mcp.call("mark", { word: "a", approve: true })).isError);
  }
  assert.deepEqual(project.marks(), []);
});

Deno.test("a prompt that stays open holds no slot, and its call goes on as a job", async () => {
  using project = serveProject();
  const person = Promise.withResolvers();
  const flags = ["--max-concurrent", "1", "--max-queue", "0", "--job-after", "0.1"];
  await using mcp = await connectStdio(project, flags, {
    client: "2025",
    onElicit: () => person.promise,
  });
  const job = await mcp.call("mark", { word: "late" });
  assert.equal(job.data.status, "awaiting_approval");
  assert.equal((await mcp.finish(await mcp.call("echo", { word: "a" }))).data.status, "success");
  person.resolve(APPROVE());
  assert.equal((await mcp.finish(job)).data.status, "success");
});

Deno.test("two callers with different rights, a queued approval, and a ledger of it all", async () => {
  using project = serveProject({
    ...TOKENS,
    "policies/rights.cedar":
      `@id("alice-all") permit (principal == Agent::"alice", action, resource);
      @id("echo-for-all") permit (principal, action, resource) when { resource.tool_name == "echo" };`,
  });
  const flags = ["--approvals", "queue", "--max-concurrent", "1", "--max-queue", "0"];
  await using server = await startHttp(project, ["--token-file", "tokens.toml", ...flags]);
  await using alice = await connectHttp(server.url, { token: ALICE, onElicit: APPROVE });
  await using bob = await connectHttp(server.url, { token: BOB, client: "sdk1" });

  assert.match((await bob.call("mark", { word: "b" })).text, /^Refused \(policy_denied\)/);
  const [granted, denied] = [
    await alice.call("mark", { word: "yes" }),
    await alice.call("mark", { word: "no" }),
  ];
  assert.deepEqual([granted.data.status, alice.prompts], ["awaiting_approval", []]);
  assert.equal((await bob.call("echo", { word: "free" })).data.status, "success");
  const { job_handle, approval_id } = granted.data;
  for (const tool of ["toolclad_wait_job", "toolclad_cancel_job"]) {
    assert.match((await bob.call(tool, { job_handle })).text, /not_found/);
  }

  assert.equal((await cli(project, ["approvals", "grant", approval_id, "--by", "ops"])).code, 0);
  const { data } = await alice.finish(granted);
  assert.equal((await cli(project, ["approvals", "deny", denied.data.approval_id])).code, 0);
  assert.match((await alice.finish(denied)).text, /denied/);
  assert.deepEqual(project.marks(), ["yes"]);
  await eventually(() => server.logs("approval_waiting").length === 2);

  assert.equal((await cli(project, ["evidence", "verify"])).code, 0);
  const { calls } = (await cli(project, ["evidence", "list", "--json"])).json;
  assert.deepEqual(calls.map((call) => `${call.principal} ${call.tool} ${call.status}`).sort(), [
    "alice mark refused",
    "alice mark success",
    "bob echo success",
    "bob mark refused",
  ]);
  assert.match((await cli(project, ["evidence", "show", data.scan_id])).stdout, /\bops\b/);
});
