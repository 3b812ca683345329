import assert from "node:assert/strict";
import { parseConfig } from "../../src/project/config/parse.ts";
import { messageAbout } from "../../src/server/approvals/message.ts";
import { namesOf } from "../../src/server/approvals/request.ts";
import { RequestStore } from "../../src/server/approvals/store.ts";
import { Webhook } from "../../src/server/approvals/webhook.ts";
import { cookie } from "../../src/server/console/sessions.ts";
import { memoryState } from "../../src/state/memory/state.ts";
import { mockServer } from "../support/mock_server.ts";
import { eventually } from "../support/project.ts";

function request(id: string, plan = {}) {
  const time = "2026-01-05T09:15:00.000Z";
  const whole = { tool: "t", principal: "p", command: "c", risk_tier: "high", ...plan };
  return {
    id,
    state: "pending",
    requested_at: time,
    expires_at: time,
    required: 1,
    answers: [],
    plan: whole,
  };
}

Deno.test("[approvals] that could not work as written is refused", () => {
  const cases = {
    "approvers = []": /approvers/,
    'approvers = ["group:"]': /empty name/,
    'approvers = ["a", "a"]\nrequired = 2': /is 2, but approvers names 1/,
    "required = 2": /does nothing without 'approvers'/,
    'readers = ["a"]': /does nothing without 'approvers'/,
    'approvers = ["a"]\nclient_id = "c"': /no provider/,
    'lifetime = "0s"': /cannot last/,
    'lifetime = "8d"': /cannot last/,
    'lifetime = "soon"': /cannot last/,
    'webhook = "ftp://chat.example"': /not a URL/,
    'webhook = "https://chat.example/{_secret:a}"': /not a URL/,
    'webhook = "https://chat.example"\nwebhook_secret = "plain"': /must name a secret/,
  };
  for (const [keys, message] of Object.entries(cases)) {
    assert.throws(() => parseConfig({ text: `[approvals]\n${keys}\n` }), message, keys);
  }
  const { approvals } = parseConfig({ text: '[approvals]\napprovers = ["group:a"]\nrequired = 3' });
  assert.equal(approvals.required, 3);
});

Deno.test("a caller's text cannot mention, link or add a line in a chat", () => {
  const command = "a` <!channel> &lt;b\n@all \u202e" + "x".repeat(600) + "`\n<@end>";
  const hosts = { web1: {}, web2: {} };
  const lines = messageAbout(request("1", { command, hosts }), "https://t.example").text.split(
    "\n",
  );
  assert.equal(lines.length, 4);
  assert.match(lines[0], /`t` on `web1, web2`/);
  assert.equal(
    lines[1].replace(/x+/g, "x"),
    "`a\\u{60} \\u{3c}!channel> \\u{26}lt;b\\u{a}@all \\u{202e}x` (middle left out) " +
      "`x\\u{60}\\u{a}\\u{3c}@end>`",
  );
});

Deno.test("one approver's name cannot pass for two", () => {
  assert.equal(namesOf([{ by: "a, b" }, { by: "c" }]), '"a, b", c');
});

Deno.test("the store forgets the oldest settled requests, and never one that waits", async () => {
  const store = new RequestStore(memoryState(() => ""));
  await store.add(request("waits"));
  for (let id = 0; id <= 1000; id++) {
    const { settled } = await store.add(request(`${id}`));
    await store.update(`${id}`, (stored) => ({ ...stored, state: "denied" }));
    await store.update(`${id}`, (stored) => ({ ...stored, state: "granted" }));
    assert.equal((await settled).state, "denied");
  }
  const states = await Promise.all(["waits", "0", "1", "1000"].map((id) => store.get(id)));
  assert.deepEqual(states.map((one) => one?.state), ["pending", undefined, "denied", "denied"]);
  const { waiting, settled } = await store.list();
  assert.deepEqual([waiting.length, settled.length, settled.at(-1).id], [1, 20, "1000"]);
});

Deno.test("the webhook gives up after its last try", async () => {
  await using chat = mockServer(() => new Response("", { status: 500 }));
  const errors = [];
  const log = { error: (_, { message }) => errors.push(message) };
  new Webhook(() => ({ webhook: chat.origin }), log, [1, 1]).send("1", () => ({}));
  assert.equal(await eventually(() => errors[0]), "the answer was HTTP 500 (try 3, the last)");
  assert.equal(chat.requests.length, 3);
});

Deno.test("over HTTPS a cookie is for that host alone", () => {
  assert.equal(
    cookie("https://t.example", "a", "b", { seconds: 1, sameSite: "Strict" })["set-cookie"],
    "__Host-a=b; Path=/; Max-Age=1; HttpOnly; SameSite=Strict; Secure",
  );
});
