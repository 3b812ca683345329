import assert from "node:assert/strict";
import { answerRequest, findApproval, pendingRequests } from "../../src/policy/approvals/desk.ts";
import { ApprovalStore } from "../../src/policy/approvals/store.ts";
import { queueGate } from "../../src/policy/approvals/queue.ts";
import { describePlan } from "../../src/policy/approvals/describe.ts";
import { tempProject } from "../support/project.ts";
import { plan } from "./plan.ts";

const GRANT = { outcome: "granted", by: "on-call" };
const NOT_WAITING = { code: "not_found", message: /no longer waiting/ };

/** Sends one call through the queue. Its request is on disk when this returns. */
function call(root: string, options = {}) {
  let id = "";
  const gate = queueGate({ evidenceRoot: root, onWaiting: (given) => id = given, ...options });
  const context = { approvalReason: "it is risky", preview: plan, ...options };
  const decision = gate({}, {}, context);
  return { id, decision };
}

const open = (root: string) => new ApprovalStore(root, { create: false });

Deno.test("a call that needs no approval touches no file", async () => {
  using root = tempProject();
  assert.deepEqual(await call(root.dir, { approvalReason: undefined }).decision, { allowed: true });
  assert.deepEqual([...Deno.readDirSync(root.dir)], []);
  assert.deepEqual(pendingRequests(open(root.dir)), []);
});

Deno.test("a grant lets one call run, and not its twin or the next", async () => {
  using root = tempProject();
  const [first, twin] = [call(root.dir), call(root.dir)];
  const store = open(root.dir);
  assert.equal(pendingRequests(store).length, 2);
  answerRequest(store, first.id, GRANT);
  const mode = (name: string) => Deno.statSync(root.path("approvals", name)).mode! & 0o777;
  assert.deepEqual([".", `${first.id}.request.json`, `${first.id}.answer.json`].map(mode), [
    0o700,
    0o600,
    0o600,
  ]);
  assert.deepEqual(await first.decision, { allowed: true, approver: "on-call" });
  assert.throws(() => answerRequest(store, first.id, GRANT), NOT_WAITING);

  const next = call(root.dir);
  assert.deepEqual(pendingRequests(store).map(({ id }) => id).sort(), [twin.id, next.id].sort());
  for (const { id, decision } of [twin, next]) {
    answerRequest(store, id, { outcome: "denied", by: "on-call", reason: "once\nis enough" });
    const reason = `approval request ${id} was denied by on-call: once\\u{a}is enough`;
    assert.deepEqual(await decision, { allowed: false, reason });
  }
  assert.deepEqual(store.requestIds(), []);
});

Deno.test("an answer that loses the race changes nothing, however late it comes", async () => {
  using root = tempProject();
  const { id, decision } = call(root.dir);
  const store = open(root.dir);
  const readEarlier = store.request(id)!;
  answerRequest(store, id, { outcome: "denied", by: "first" });
  assert.equal(store.settle(readEarlier, GRANT), undefined);
  assert.equal((await decision).allowed, false);
  assert.equal(store.settle(readEarlier, GRANT), undefined);
  assert.equal(findApproval(store, id).answer.by, "first");
});

Deno.test("a cancelled call closes its request, and does not run even if just granted", async () => {
  using root = tempProject();
  const cancel = new AbortController();
  const [left, granted] = [1, 2].map(() => call(root.dir, { signal: cancel.signal }));
  const store = open(root.dir);
  answerRequest(store, granted.id, GRANT);
  cancel.abort();
  assert.match((await left.decision).reason, /was cancelled/);
  assert.equal((await granted.decision).allowed, false);
  assert.equal(findApproval(store, left.id).state, "cancelled");
  assert.throws(() => answerRequest(store, left.id, GRANT), NOT_WAITING);
  assert.deepEqual(store.requestIds(), []);
});

Deno.test("a request expires, and so does a grant that is picked up too late", async () => {
  using root = tempProject();
  const store = open(root.dir);
  const unanswered = call(root.dir, { lifetimeMs: 1 });
  assert.match((await unanswered.decision).reason, /expired at/);
  assert.throws(() => answerRequest(store, unanswered.id, GRANT), { message: /expired/ });

  const onWaiting = (id: string) => {
    const request = store.request(id)!;
    assert.ok(store.settle(request, GRANT));
    while (Date.now() <= Date.parse(request.expires_at));
  };
  assert.match((await call(root.dir, { lifetimeMs: 5, onWaiting }).decision).reason, /expired at/);
});

Deno.test("a grant for another plan, from nobody or in another format denies", async () => {
  using root = tempProject();
  const { fingerprint } = plan();
  for (const change of [{ fingerprint: "sha256:00" }, { by: "" }, { approval_version: 2 }]) {
    const { id, decision } = call(root.dir);
    const answer = { approval_version: 1, id, fingerprint, ...GRANT, ...change };
    root.write(`approvals/${id}.answer.json`, JSON.stringify(answer));
    assert.equal((await decision).allowed, false);
  }
});

Deno.test("a folder that others can write to, or a link, is not used", async () => {
  using root = tempProject({ "open/approvals/x": "", "linked/x": "", "elsewhere/x": "" });
  Deno.chmodSync(root.path("open/approvals"), 0o777);
  Deno.symlinkSync(root.path("elsewhere"), root.path("linked/approvals"));
  for (const name of ["open", "linked"]) {
    assert.match((await call(root.path(name)).decision).reason, /only you can write/);
    assert.throws(() => open(root.path(name)), { code: "evidence_unavailable" });
  }
});

Deno.test("an id is never a path", () => {
  using root = tempProject({ "x.request.json": "{}", "approvals/x": "" });
  assert.throws(() => findApproval(open(root.dir), "../x"), { code: "not_found" });
});

function sample(kind: string) {
  return Deno.readTextFileSync(new URL(`samples/3f9c2a71d0b4.${kind}.json`, import.meta.url));
}

Deno.test("version 1 records still open, and old ones are swept", async () => {
  using root = tempProject({ "approvals/3f9c2a71d0b4.request.json": sample("request") });
  const store = open(root.dir);
  const { state, request } = findApproval(store, "3f9c2a71d0b4");
  assert.equal(state, "expired");
  assert.equal(describePlan(request.plan), describePlan(plan()));
  root.write("approvals/3f9c2a71d0b4.answer.json", sample("answer"));
  const { answer } = findApproval(store, "3f9c2a71d0b4");
  assert.deepEqual([answer.outcome, answer.by], ["denied", "on-call"]);

  const { id, decision } = call(root.dir);
  const written = answerRequest(store, id, { outcome: "denied", by: "a", reason: "b" });
  assert.deepEqual(Object.keys(written.answer), Object.keys(answer));
  assert.deepEqual(Object.keys(written.request).filter((key) => !(key in request)), []);
  await decision;

  for (const kind of ["request", "answer"]) {
    Deno.utimeSync(root.path(`approvals/3f9c2a71d0b4.${kind}.json`), 0, 0);
  }
  store.sweep();
  const left = [...Deno.readDirSync(root.path("approvals"))].map(({ name }) => name);
  assert.deepEqual(left, [`${id}.answer.json`]);
});

Deno.test("a request that has waited for days can still be granted after the next is filed", async () => {
  using root = tempProject();
  const DAY_MS = 24 * 60 * 60_000;
  const stop = new AbortController();
  const first = call(root.dir, { lifetimeMs: 7 * DAY_MS, signal: stop.signal });
  const filed = new Date(Date.now() - 6 * DAY_MS);
  Deno.utimeSync(root.path("approvals", `${first.id}.request.json`), filed, filed);
  const next = call(root.dir, { signal: stop.signal });
  try {
    answerRequest(open(root.dir), first.id, GRANT);
    assert.equal((await first.decision).allowed, true);
  } finally {
    stop.abort();
    await Promise.all([first.decision, next.decision]);
  }
});
