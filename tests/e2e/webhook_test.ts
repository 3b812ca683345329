import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { cli } from "../support/cli.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { mockServer } from "../support/mock_server.ts";
import { eventually } from "../support/project.ts";
import { manifest, serveProject } from "./serve_fixture.ts";
import { startTeam, teamConfig } from "./team_fixture.ts";

const KEY = "a key for the webhook's tests";
const LOGIN = manifest("login", ["echo", "{word}"], {
  tool: "human_approval = true",
  args: '[args.word]\ntype = "string"\nrequired = true\nsensitive = true',
});

Deno.test("the webhook is signed and tried again, holds no secret, and blocks nothing", async () => {
  let statuses = [503];
  await using chat = mockServer(() => new Response("", { status: statuses.shift() ?? 200 }));
  await using team = await startTeam({
    "tools/login.clad.toml": LOGIN,
    "toolclad.toml": teamConfig('webhook = "{_secret:chat}"\nwebhook_secret = "{_secret:key}"'),
  }, {
    TOOLCLAD_SECRET_CHAT: `${chat.origin}/hooks/private-path`,
    TOOLCLAD_SECRET_KEY: `whsec_${btoa(KEY)}`,
  });
  const { id, end } = await team.ask("hunter2hunter2", "login");
  await team.answer("bob", id, "grant", "as agreed");
  assert.equal((await end()).data.status, "success");
  await eventually(() => chat.requests.length === 3);
  const sent = chat.requests.map(({ body }) => JSON.parse(body));
  assert.deepEqual(sent.map(({ event }) => event.slice(9)), ["requested", "requested", "granted"]);
  assert.match(sent[0].text, /^Approval needed: `agent` asks to run `login`.*\n`echo .*redacted/);
  assert.ok(sent[0].text.endsWith(`\n${team.origin}/console#/waiting/${id}`));
  assert.match(sent[2].text, /^Approved by `bob`.*\nReason: `as agreed`\n/);
  const ids = chat.requests.map(({ url, headers, body }) => {
    const signed = `${headers.get("webhook-id")}.${headers.get("webhook-timestamp")}.${body}`;
    const signature = createHmac("sha256", KEY).update(signed).digest("base64");
    assert.equal(headers.get("webhook-signature"), `v1,${signature}`);
    assert.equal(url, "/hooks/private-path");
    assert.doesNotMatch(body, /hunter2/);
    return headers.get("webhook-id");
  });
  assert.deepEqual([ids[0] === ids[1], ids[1] === ids[2]], [true, false]);

  statuses = [404, 404];
  const unheard = await team.ask("unheard");
  await team.answer("bob", unheard.id);
  assert.equal((await unheard.end()).data.status, "success");
  await eventually(() => team.server.logs("webhook_failed").length === 2);
  assert.doesNotMatch(team.server.stderr(), /private-path/);

  await team.ask("left");
  await team.server.stop();
  assert.equal(JSON.parse(chat.requests.at(-1)!.body).event, "approval.cancelled");
});

Deno.test("without approvers, the webhook tells of the queue on disk", async () => {
  await using chat = mockServer();
  using project = serveProject({ "toolclad.toml": `[approvals]\nwebhook = "${chat.origin}"\n` });
  await using mcp = await connectStdio(project, ["--approvals", "queue"]);
  const job = await mcp.call("mark", { word: "queued" });
  assert.equal(
    (await cli(project, ["approvals", "grant", job.data.approval_id, "--by", "ops"])).code,
    0,
  );
  assert.equal((await mcp.finish(job)).data.status, "success");
  await eventually(() => chat.requests.length === 2);
  const [asked, granted] = chat.requests.map(({ body }) => JSON.parse(body).text);
  assert.ok(asked.endsWith(`\`toolclad approvals show ${job.data.approval_id}\``));
  assert.match(granted, /^Approved by `ops`/);
});
