import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { loadSignatureCheck } from "../../src/evidence/signatures.ts";
import { platform } from "../../src/platform/mod.ts";
import { intent, refusal, result } from "./entries.ts";
import { laterMoment, tempLedger } from "./support.ts";

const ids = async (ledger) => (await ledger.calls()).map((call) => call.scan_id);
const allText = (ledger) => ledger.files().map((file) => Deno.readTextFileSync(file)).join("");

/** Calls old1 and old2 in a segment each, then new1, and the moment between old and new. */
async function history(ledger) {
  await ledger.call("old1");
  await ledger.append({ kind: "rollover" });
  await ledger.call("old2");
  const moment = await laterMoment();
  await ledger.call("new1");
  return moment;
}

Deno.test("prune deletes old records and outputs, and verify reports it", async () => {
  using ledger = tempLedger();
  const keys = ledger.keys();
  ledger.config.evidence.signing_key = keys.private;
  const moment = await history(ledger);
  ledger.write(".evidence/old2-echo/extra.log", "written by the tool");
  assert.equal((await ledger.prune(moment))?.calls, 2);
  await ledger.call("new2");

  const verdict = await ledger.verify({ checkSignature: await loadSignatureCheck([keys.public]) });
  assert.equal(verdict.fault, undefined);
  assert.deepEqual(verdict.prunes.map((prune) => prune.through_seq), [5]);
  assert.deepEqual(await ids(ledger), ["new1", "new2"]);
  assert.doesNotMatch(allText(ledger), /old\d/);
  const left = [...Deno.readDirSync(ledger.root)].map((entry) => entry.name).sort();
  assert.deepEqual(left, ["ledger", "new1-echo", "new2-echo"]);

  assert.equal(await ledger.prune(moment), undefined);
  assert.equal((await ledger.prune(await laterMoment()))?.calls, 2);
  const emptied = await ledger.verify();
  assert.deepEqual([emptied.fault, emptied.prunes.length, await ids(ledger)], [undefined, 1, []]);
});

Deno.test("a prune excuses no more than it names", async () => {
  const deletions = [
    (ledger) => ledger.edit((lines) => lines.shift()),
    (ledger) => Deno.removeSync(ledger.files()[0]),
    (ledger) => Deno.removeSync(ledger.files()[1]), // The prune's own record.
    (ledger) => Deno.removeSync(ledger.path(".evidence/new1-echo/scan.txt")),
  ];
  for (const remove of deletions) {
    using ledger = tempLedger();
    await ledger.prune(await history(ledger));
    remove(ledger);
    assert.match((await ledger.verify()).fault!.kind, /removed$/);
  }
});

Deno.test("a prune stopped at any step leaves a ledger that verifies, and the next finishes", async () => {
  const real = { ...platform.files };
  for (let steps = 0, finished = false; !finished; steps++) {
    using ledger = tempLedger();
    const moment = await history(ledger);
    let left = steps;
    for (const name of ["remove", "removeTree", "rename", "create", "open"]) {
      platform.files[name] = (...args) => {
        if (args[1] !== "read" && left-- <= 0) throw new Error("stopped");
        return real[name](...args);
      };
    }
    finished = await ledger.prune(moment).then(() => true, () => false);
    Object.assign(platform.files, real);
    assert.ok(!finished || steps > 5);
    assert.equal((await ledger.verify()).fault, undefined);
    await ledger.prune(moment);
    const { fault, prunes } = await ledger.verify();
    assert.deepEqual([fault, prunes.length, await ids(ledger)], [undefined, 1, ["new1"]]);
    assert.equal(existsSync(ledger.path(".evidence/old2-echo")), false);
  }
});

Deno.test("skipped lines around the cut do not disturb what is kept", async () => {
  using ledger = tempLedger();
  await ledger.call("old");
  ledger.addText(`${ledger.lines()[0]}\n{"torn`);
  const moment = await laterMoment();
  await ledger.call("new1");
  ledger.addText(`${ledger.lines()[1]}\n`);
  await ledger.call("new2");
  await ledger.prune(moment);
  assert.equal((await ledger.verify()).fault, undefined);
  assert.deepEqual(await ids(ledger), ["new1", "new2"]);
});

Deno.test("a call that outlives its pruned intent is still listed", async () => {
  using ledger = tempLedger();
  await ledger.append(intent("slow"));
  await ledger.prune(await laterMoment());
  await ledger.append(result("slow"));
  const [call] = await ledger.calls();
  assert.deepEqual([call.status, call.principal], ["success", null]);
});

Deno.test("prune hides neither a broken chain nor a damaged output", async () => {
  using ledger = tempLedger();
  const moment = await history(ledger);
  const swap = (from: string, to: string) => ledger.edit((l) => l[0] = l[0].replace(from, to));
  swap("local", "admin");
  await assert.rejects(ledger.prune(moment), {
    message: /nothing was pruned.*record 1 was edited/,
  });
  swap("admin", "local");
  ledger.write(".evidence/old1-echo/scan.txt", "forged");
  await ledger.prune(moment);
  assert.equal((await ledger.verify()).prunes[0].damaged_outputs, 1);
});

Deno.test("a saved head that was pruned fails, unless it is where the prune stopped", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  const early = (await ledger.verify()).head;
  await ledger.call("b");
  const late = (await ledger.verify()).head;
  await ledger.prune(await laterMoment());
  assert.equal((await ledger.verify({ heads: [late] })).fault, undefined);
  assert.match((await ledger.verify({ heads: [early] })).fault!.message, /was pruned/);
});

Deno.test("prune deletes nothing outside the root, nor its neighbours in a shared folder", async () => {
  using ledger = tempLedger();
  await ledger.append(refusal("first"));
  const kept = ["out/x", ".evidence/shared/other", ".evidence/approvals/x"]
    .map((name) => ledger.write(name, "x"));
  const own = ledger.write(".evidence/shared/mine", "x");
  Deno.symlinkSync(ledger.path("out"), ledger.path(".evidence/out"));
  for (const path of ["../out/x", kept[0], "out/x", "shared/mine", "approvals/x", "ledger/x"]) {
    for (const id of ["out", "", "ledger", "approvals"]) await ledger.append(result(id, path));
  }
  await ledger.prune(await laterMoment());
  assert.deepEqual([...kept, own].map((path) => existsSync(path)), [true, true, true, false]);
  assert.equal((await ledger.verify()).fault, undefined);
});

Deno.test("records slipped into the pruned stretch fail, and the next prune removes them", async () => {
  using ledger = tempLedger();
  using forger = tempLedger();
  await ledger.prune(await history(ledger));
  const heads = [(await ledger.verify()).head];
  await forger.append(refusal("forged"));
  Deno.copyFileSync(forger.files()[0], ledger.path(".evidence/ledger/000000000001.jsonl"));
  assert.equal((await ledger.verify({ heads })).fault?.kind, "leftover");
  await ledger.prune(new Date(0));
  assert.deepEqual([(await ledger.verify({ heads })).fault, await ids(ledger)], [undefined, [
    "new1",
  ]]);
});
