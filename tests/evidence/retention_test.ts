import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { exportBundle } from "../../src/evidence/bundle.ts";
import { startPace } from "../../src/evidence/pace.ts";
import { pruneLedger } from "../../src/evidence/prune.ts";
import { Retention } from "../../src/evidence/retention.ts";
import { loadSignatureCheck } from "../../src/evidence/signatures.ts";
import { SystemError } from "../../src/platform/interface.ts";
import { platform } from "../../src/platform/mod.ts";
import { laterMoment, tempLedger } from "./support.ts";

/** A block for the folder, and one for the file. */
const CALL_BYTES = 8192;
const DAY_MS = 86_400_000;

const kept = (ledger) =>
  readdirSync(ledger.root).filter((name) => name.endsWith("-echo")).sort()
    .map((name) => name.slice(0, -5)).join("");
const apply = (retention, ledger, now?) =>
  retention.apply(ledger.config, startPace(undefined), now);

Deno.test("past max_bytes the oldest outputs go, their records stay, and all verifies", async () => {
  using ledger = tempLedger({ max_bytes: 4 * CALL_BYTES });
  const keys = ledger.keys();
  ledger.config.evidence.signing_key = keys.private;
  const retention = new Retention(ledger.root);
  assert.equal(await apply(retention, ledger), undefined);
  await ledger.call(..."abcd");
  assert.equal(await apply(retention, ledger), undefined);
  await ledger.append({ kind: "rollover" });
  await ledger.call("e");
  assert.deepEqual(await apply(retention, ledger), { bytes: 2 * CALL_BYTES, damaged: 0 });
  assert.equal(await apply(retention, ledger), undefined);
  assert.equal(kept(ledger), "cde");

  const verdict = await ledger.verify({ checkSignature: await loadSignatureCheck([keys.public]) });
  assert.deepEqual([verdict.fault, verdict.outputs, verdict.prunes], [undefined, 3, []]);
  assert.equal(verdict.expired.outputs_through, 4);
  assert.equal((await ledger.calls()).length, 5);
  assert.equal((await exportBundle(ledger.root, ledger.path("bundle"))).fault, undefined);

  Deno.removeSync(ledger.path(".evidence/c-echo/scan.txt"));
  assert.equal((await ledger.verify()).fault?.kind, "output_removed");
  assert.equal((await ledger.prune(await laterMoment())).damaged_outputs, 1);
  assert.equal((await ledger.verify()).fault, undefined);
});

Deno.test("max_age takes what is older, and does not hide an output that was changed", async () => {
  using ledger = tempLedger({ max_age: "1d" });
  const retention = new Retention(ledger.root);
  await ledger.call(..."ab");
  ledger.write(".evidence/a-echo/scan.txt", "forged");
  assert.equal(await apply(retention, ledger, Date.now() + DAY_MS / 2), undefined);
  assert.equal((await apply(retention, ledger, Date.now() + 2 * DAY_MS)).damaged, 1);
  assert.equal(kept(ledger), "");
  const { fault, expired } = await ledger.verify();
  assert.deepEqual([fault, expired.damaged_outputs], [undefined, 1]);
});

Deno.test("what a tool wrote beside its output counts too", async () => {
  using ledger = tempLedger({ max_bytes: 10 * CALL_BYTES });
  await ledger.call(..."ab");
  ledger.write(".evidence/a-echo/deep/dump", new Uint8Array(10 * CALL_BYTES));
  await apply(new Retention(ledger.root), ledger);
  assert.equal(kept(ledger), "b");
});

Deno.test("an output that is too large by itself goes alone, and excuses no other", async () => {
  using ledger = tempLedger({ max_bytes: 10 * CALL_BYTES });
  await ledger.call(..."abcd");
  for (const id of "bd") ledger.write(`.evidence/${id}-echo/dump`, new Uint8Array(11 * CALL_BYTES));
  for (let start = 0; start < 2; start++) await apply(new Retention(ledger.root), ledger);
  const { fault, outputs, records } = await ledger.verify();
  assert.deepEqual([kept(ledger), fault, outputs, records], ["ac", undefined, 2, 10]);
  assert.equal((await exportBundle(ledger.root, ledger.path("bundle"))).fault, undefined);
  Deno.removeSync(ledger.path(".evidence/c-echo/scan.txt"));
  assert.equal((await ledger.verify()).fault?.seq, 6);
  assert.equal((await ledger.prune(await laterMoment())).damaged_outputs, 1);
});

Deno.test("a prune with no room to rewrite a file says so, and the next finishes", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  const [moment, warnings, { create }] = [await laterMoment(), [], platform.files];
  platform.files.create = () => {
    throw new SystemError("ENOSPC", "no space left on device");
  };
  await pruneLedger(ledger.root, {}, moment, undefined, (text) => warnings.push(text))
    .finally(() => platform.files.create = create);
  assert.deepEqual([kept(ledger), warnings.length, (await ledger.verify()).fault], [
    "",
    1,
    undefined,
  ]);
  await ledger.prune(moment);
  assert.deepEqual(await ledger.calls(), []);
});

Deno.test("replicas, a prune and a ledger that is moved away do not confuse it", async () => {
  using ledger = tempLedger({ max_bytes: 2.5 * CALL_BYTES });
  const replicas = [new Retention(ledger.root), new Retention(ledger.root)];
  async function callAndExpect(ids, left) {
    await ledger.call(...ids);
    await Promise.all(replicas.map((retention) => apply(retention, ledger)));
    const { fault, expired } = await ledger.verify();
    assert.deepEqual([kept(ledger), fault, expired?.damaged_outputs ?? 0], [left, undefined, 0]);
  }
  await callAndExpect("abc", "bc");
  await callAndExpect("d", "cd");
  await ledger.prune(await laterMoment());
  await callAndExpect("ef", "ef");
  await callAndExpect("g", "fg");
  Deno.renameSync(ledger.root, ledger.path("moved"));
  await callAndExpect("hijk", "jk");
});

Deno.test("a deletion that was recorded and then stopped is finished, with no second record", async () => {
  using ledger = tempLedger({ max_age: "1d" });
  await ledger.call(..."ab");
  const real = { ...platform.files };
  platform.files.removeTree = () => Promise.reject(new Error("stopped"));
  await assert.rejects(
    apply(new Retention(ledger.root), ledger, Date.now() + 2 * DAY_MS),
    /stopped/,
  )
    .finally(() => Object.assign(platform.files, real));
  const { records, fault } = await ledger.verify();
  await apply(new Retention(ledger.root), ledger);
  assert.deepEqual([fault, kept(ledger), (await ledger.verify()).records], [
    undefined,
    "",
    records,
  ]);
});

Deno.test("an export gives a whole bundle, wherever a prune overtakes it", async () => {
  const { open } = platform.files;
  for (let steps = 0, overtaken = true; overtaken; steps++) {
    using ledger = tempLedger();
    await ledger.call("a");
    await ledger.append({ kind: "rollover" });
    await ledger.call("b");
    const moment = await laterMoment();
    await ledger.call("c");
    // The pruned root is made ahead of time, so that it can take over between any two steps.
    await new Deno.Command("cp", { args: ["-a", ledger.root, ledger.path("whole")] }).output();
    await ledger.prune(moment);
    Deno.renameSync(ledger.root, ledger.path("pruned"));
    Deno.renameSync(ledger.path("whole"), ledger.root);
    let left = steps;
    platform.files.open = (path, access) => {
      if (path.startsWith(ledger.root) && left-- === 0) {
        Deno.renameSync(ledger.root, ledger.path("whole"));
        Deno.renameSync(ledger.path("pruned"), ledger.root);
      }
      return open(path, access);
    };
    const { fault } = await exportBundle(ledger.root, ledger.path("bundle"))
      .finally(() => platform.files.open = open);
    overtaken = left < 0;
    assert.deepEqual([fault, existsSync(ledger.path("bundle/c-echo/scan.txt"))], [undefined, true]);
    assert.ok(overtaken || steps >= 5);
  }
});
