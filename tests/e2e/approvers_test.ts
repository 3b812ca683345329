/** `[approvals] approvers`: whose answers count, through the API and the command line. */
import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { APPROVE, connectStdio } from "../support/mcp_client.ts";
import { eventually } from "../support/project.ts";
import { startTeam, teamConfig, tokenFile, tokenOf } from "./team_fixture.ts";

Deno.test("named approvers", async ({ step }) => {
  await using team = await startTeam();
  const { project, server, origin, agent, api, ask, answer } = team;
  const approverOf = async ({ data }) =>
    (await api("reader", `ledger/${data.scan_id}`)).json.approver;
  const configure = async (text: string) => {
    const before = server.logs("reloaded").length;
    project.write("toolclad.toml", text);
    await eventually(() => server.logs("reloaded").length > before);
  };

  await step("only an approver who is not the caller can answer, and only once", async () => {
    const { id, hint, end } = await ask("one");
    assert.ok(hint.includes(`${origin}/console#/waiting/${id}`), hint);
    assert.deepEqual(agent.prompts, []);
    const refused = { nobody: 401, agent: 403, reader: 403, outsider: 403, "group:sre": 403 };
    for (const verb of ["grant", "deny"]) {
      assert.equal((await answer(undefined, id, verb)).status, 401);
      for (const [who, status] of Object.entries(refused)) {
        assert.equal((await answer(who, id, verb)).status, status, `${who} ${verb}`);
      }
    }
    for (const path of ["approvals", `approvals/${id}`, "calls", "ledger", "ledger/verify"]) {
      assert.equal((await api(undefined, path)).status, 401);
      assert.equal((await api("outsider", path)).status, 403);
    }
    assert.equal((await api("bob", `approvals/${id}/grant`)).status, 405);
    assert.equal((await answer("bob", "000000000000")).status, 404);
    for (const body of ["{", "[]", '{"reason":1}', JSON.stringify({ reason: "x".repeat(1001) })]) {
      const { status } = await api("bob", `approvals/${id}/grant`, { method: "POST", body });
      assert.equal(status, 400, body);
    }
    const [waiting] = (await api("reader", "approvals")).json.approvals;
    assert.deepEqual([waiting.id, waiting.plan.resolvedArgs], [id, { word: "one" }]);
    assert.deepEqual(project.marks(), []);

    const race = await Promise.all([answer("alice", id), answer("bob", id)]);
    assert.deepEqual(race.map(({ status }) => status).sort(), [200, 409]);
    assert.equal(await approverOf(await end()), race[0].status === 200 ? "alice" : "bob");
    assert.equal((await answer("bob", id, "deny")).status, 409);
    assert.deepEqual(project.marks(), ["one"]);
  });

  await step("nothing on the server's own account is an answer", async () => {
    const { id, end } = await ask("local");
    const { fingerprint } = (await api("bob", `approvals/${id}`)).json.plan;
    const grant = { approval_version: 1, id, outcome: "granted", by: "bob", fingerprint };
    project.write(`.evidence/approvals/${id}.answer.json`, JSON.stringify(grant), 0o600);
    const typed = await cli(project, ["approvals", "grant", id, "--by", "bob"]);
    assert.deepEqual([typed.code, /--server URL/.test(typed.stderr)], [1, true]);
    const run = await cli(project, ["run", "mark", "--arg", "word=run", "--approve"]);
    assert.deepEqual([run.code, /approvers is set/.test(run.stderr)], [1, true]);
    await using stdio = await connectStdio(project, [], { onElicit: APPROVE });
    assert.match((await stdio.call("mark", { word: "stdio" })).text, /approvers is set/);
    assert.equal((await stdio.call("echo", { word: "free" })).data.status, "success");

    assert.equal((await answer("bob", id, "deny", "not today")).json.state, "denied");
    assert.match((await end()).text, /denied by bob: not today/);
    assert.deepEqual(project.marks(), ["one"]);
  });

  await step("approvals --server lists, shows and answers", async () => {
    const { id, end } = await ask("two");
    const as = (who: string, ...words: string[]) =>
      cli(project, ["approvals", ...words, "--server", server.url], {
        env: { TOOLCLAD_TOKEN: tokenOf(who) },
      });
    assert.match((await as("bob", "list")).stdout, new RegExp(`${id} +agent +mark`));
    assert.match((await as("reader", "show", id)).stdout, /Granted by: +0 of 1\n[^]*word = "two"/);
    const own = await as("agent", "grant", id);
    assert.deepEqual([own.code, /your own.*403/.test(own.stderr)], [1, true]);
    assert.equal((await as("bob", "grant", id, "--by", "alice")).code, 2);
    assert.match((await as("bob", "grant", id)).stdout, /^Approval \w+: granted by bob\n/);
    assert.equal(await approverOf(await end()), "bob");
  });

  await step("a cancelled request cannot be granted", async () => {
    const { id, job } = await ask("gone");
    await agent.call("toolclad_cancel_job", { job_handle: job.data.job_handle });
    const late = await answer("bob", id);
    assert.deepEqual([late.status, /cancelled/.test(late.json.error.message)], [409, true]);
  });

  await step("two approvals are two people, who are both still approvers", async () => {
    await configure(teamConfig("required = 2"));
    const [both, vetoed, voided] = [await ask("both"), await ask("vetoed"), await ask("voided")];
    for (const { id } of [both, vetoed, voided]) {
      assert.equal((await answer("alice", id)).json.state, "pending");
    }
    assert.equal((await answer("alice", both.id)).status, 409);
    assert.equal((await answer("bob", both.id)).json.state, "granted");
    assert.equal(await approverOf(await both.end()), "alice, bob");
    assert.equal((await answer("alice", vetoed.id, "deny")).json.state, "denied");
    await configure(teamConfig("required = 1", ["agent"]));
    const { state, required, answers } = (await answer("bob", voided.id)).json;
    assert.deepEqual([state, required, answers.map(({ by }) => by)], ["pending", 2, ["bob"]]);

    project.write("tokens.toml", tokenFile(["agent", "reader"]));
    await eventually(async () =>
      (await api("reader", `approvals/${voided.id}`)).json.answers.length === 0
    );
    project.write("tokens.toml", tokenFile());
  });

  await step("a request expires", async () => {
    await configure(teamConfig('lifetime = "1s"'));
    const { id, end } = await ask("late");
    assert.match((await end()).text, /expired at/);
    assert.equal((await answer("bob", id)).status, 409);
    assert.deepEqual(project.marks(), ["one", "two", "both"]);
  });

  await step("a cookie works only from the page, and ends with its token", async () => {
    const page = { "x-toolclad-console": "1" };
    const signIn = (who: string) => api(who, "me", { method: "POST", headers: page });
    assert.equal((await signIn("outsider")).status, 403);
    const given = (await signIn("bob")).headers.get("set-cookie")!;
    assert.match(given, /=[0-9a-f]{64};.*HttpOnly; SameSite=Strict$/);
    const status = async (cookie: string, headers: object) =>
      (await api(undefined, "approvals", { headers: { cookie: cookie.split(";")[0], ...headers } }))
        .status;
    assert.equal(await status(given, page), 200);
    assert.equal(await status(given, {}), 401);
    assert.equal(await status(given, { ...page, "sec-fetch-site": "same-site" }), 401);
    assert.equal(await status(given, { ...page, origin: "https://other.example" }), 403);
    await api(undefined, "me", { method: "DELETE", headers: { ...page, cookie: given } });
    assert.equal(await status(given, page), 401);

    const reloads = server.logs("tokens_reloaded").length;
    const second = (await signIn("bob")).headers.get("set-cookie")!;
    project.write("tokens.toml", tokenFile(["agent", "reader"]));
    await eventually(() => server.logs("tokens_reloaded").length > reloads);
    assert.equal(await status(second, page), 401);
  });
});
