import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gone } from "../e2e/serve_fixture.ts";
import { teamConfig, tokenOf } from "../e2e/team_fixture.ts";
import { eventually } from "../support/project.ts";
import { startFleet, testWithFleet } from "./fleet.ts";

async function request({ url }, path: string, headers, method = "GET") {
  const response = await fetch(new URL(`/api/${path}`, url), { method, headers });
  return { status: response.status, headers: response.headers, json: await response.json() };
}

const bearer = (who: string) => ({ authorization: `Bearer ${tokenOf(who)}` });
const get = async (server, path: string) => (await request(server, path, bearer("reader"))).json;
const post = (server, who: string, path: string) => request(server, path, bearer(who), "POST");

testWithFleet([], "approvers may use any replica", async (t) => {
  await using fleet = await startFleet({ config: teamConfig("required = 2") });
  const { project, replicas, nginx } = fleet;
  const [first, second, third] = replicas;
  const [agent, elsewhere] = await fleet.connectToEach();
  async function ask(word: string) {
    const job = await agent.call("mark", { word });
    assert.ok(job.data?.approval_id, job.text);
    return { path: `approvals/${job.data.approval_id}`, id: job.data.approval_id, job };
  }

  await t.step("grants at two other replicas add up, and the call runs once", async () => {
    const { id, path, job } = await ask("granted");
    for (const replica of replicas) {
      assert.deepEqual((await get(replica, "approvals")).approvals.map(({ id }) => id), [id]);
    }
    assert.equal((await post(second, "agent", `${path}/grant`)).status, 403);
    assert.equal((await post(second, "alice", `${path}/grant`)).json.state, "pending");
    assert.equal((await post(third, "alice", `${path}/grant`)).status, 409);
    assert.deepEqual(project.marks(), []);
    const atOnce = await Promise.all(replicas.map((each) => post(each, "bob", `${path}/grant`)));
    assert.deepEqual(atOnce.map(({ status }) => status).sort(), [200, 409, 409]);
    assert.equal((await elsewhere.finish(job)).data.status, "success");
    assert.deepEqual(project.marks(), ["granted"]);
    for (const replica of replicas) assert.equal((await get(replica, path)).state, "granted");
  });

  await t.step("a denial at another replica reaches the caller", async () => {
    const { path, job } = await ask("denied");
    assert.equal((await post(third, "bob", `${path}/deny`)).json.state, "denied");
    assert.match((await elsewhere.finish(job)).text, /^Refused .*bob/);
    assert.ok(!project.marks().includes("denied"));
  });

  await t.step("a call that runs at one replica is seen and cancelled at others", async () => {
    const job = await agent.call("hold", { word: "watched" });
    const pid = await project.holding("watched");
    const call = await eventually(
      async () => (await get(second, "calls")).calls.find((call) => call.output_so_far),
      "the call to be listed with its output",
    );
    assert.deepEqual([call.tool, call.output_so_far.stdout], ["hold", "holding watched\n"]);
    assert.equal((await post(third, "bob", `calls/${call.id}/cancel`)).status, 200);
    await gone(pid);
    assert.match((await agent.finish(job)).text, /bob/);
  });

  await t.step("the console's ledger has the calls of every replica", async () => {
    const { data } = await elsewhere.call("echo", { word: "recorded" }).then(elsewhere.finish);
    await eventually(
      async () => JSON.stringify(await get(first, "ledger")).includes(data.scan_id),
      "the call to be listed at another replica",
    );
  });

  await t.step("through nginx, one sign-in and one sign-out hold at every replica", async () => {
    const page = { "x-toolclad-console": "1" };
    const { headers } = await request(nginx, "me", { ...page, ...bearer("alice") }, "POST");
    const browser = { ...page, cookie: headers.get("set-cookie")!.split(";")[0] };
    for (const _ of replicas) {
      assert.equal((await request(nginx, "me", browser)).json.name, "alice");
    }
    await request(nginx, "me", browser, "DELETE");
    for (const _ of replicas) assert.equal((await request(nginx, "calls", browser)).status, 401);
  });

  await t.step("the database holds no caller's token", async () => {
    const xml = await fleet.postgres
      .admin("SET xmlbinary = hex", "SELECT database_to_xml(true, false, '')");
    const stored = xml.replace(
      /(?<=>)(?:[0-9A-F]{2}){16,}(?=<)/g,
      (hex) => `${Buffer.from(hex, "hex")}`,
    );
    assert.match(stored, /recorded/);
    for (const who of ["agent", "alice", "bob"]) assert.ok(!stored.includes(tokenOf(who)), who);
  });

  assert.deepEqual(fleet.logs("internal_error"), []);
});
