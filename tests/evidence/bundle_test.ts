import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { bundleHead, exportBundle } from "../../src/evidence/bundle.ts";
import { listCalls } from "../../src/evidence/calls.ts";
import { loadSignatureCheck } from "../../src/evidence/signatures.ts";
import { verifyLedger } from "../../src/evidence/verify.ts";
import { REPO } from "../support/project.ts";
import { refusal, result } from "./entries.ts";
import { tempLedger } from "./support.ts";

const SAMPLES = join(REPO, "tests/evidence/samples");

Deno.test("the stored sample of version 1 verifies, lists, and can be appended to", async () => {
  const bundle = join(SAMPLES, "bundle_v1");
  const checkSignature = await loadSignatureCheck([join(SAMPLES, "public.pem")]);
  const verdict = await verifyLedger(bundle, { heads: [bundleHead(bundle)!], checkSignature });
  const { fault, records, outputs, skipped, prunes } = verdict;
  assert.deepEqual([fault, records, outputs, skipped, prunes.length], [undefined, 6, 1, 1, 1]);
  const { calls } = await listCalls(bundle, { limit: 10 });
  assert.deepEqual(calls.map((call) => call.status), ["success", "refused", "unfinished"]);

  using ledger = tempLedger();
  cpSync(bundle, ledger.root, { recursive: true });
  Deno.chmodSync(ledger.root, 0o700);
  await ledger.append(refusal("today"));
  assert.equal((await ledger.verify()).records, 7);
});

Deno.test("a bundle holds the ledger and its outputs, and stands alone", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  await ledger.append({ kind: "rollover" });
  await ledger.call("b");
  ledger.write(".evidence/approvals/request", "private");
  const bundle = ledger.path("out/bundle");
  const { head } = await exportBundle(ledger.root, bundle);
  await assert.rejects(exportBundle(ledger.root, bundle), { message: /name a new folder/ });
  await assert.rejects(exportBundle(ledger.root, join(ledger.root, "x")), { code: "io_error" });
  Deno.removeSync(ledger.root, { recursive: true });

  assert.deepEqual(bundleHead(bundle), head);
  assert.equal(existsSync(join(bundle, "approvals")), false);
  const { fault, outputs } = await verifyLedger(bundle, { heads: [head] });
  assert.deepEqual([fault, outputs], [undefined, 2]);
});

Deno.test("export keeps a fault, and neither reads nor writes outside", async () => {
  using ledger = tempLedger();
  await ledger.append(result("x", "../secret"));
  await ledger.append(result("x", "link"));
  Deno.symlinkSync(ledger.write("secret", "x"), join(ledger.root, "link"));
  const { fault } = await exportBundle(ledger.root, ledger.path("out/bundle"));
  assert.equal(fault?.kind, "output_path");
  const names = (dir: string) => [...Deno.readDirSync(ledger.path(dir))].map((e) => e.name).sort();
  assert.deepEqual([names("out"), names("out/bundle")], [["bundle"], ["bundle.json", "ledger"]]);
});

Deno.test("links in a bundle do not stand in for its ledger", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  ledger.write("one/ledger/keep", "");
  Deno.symlinkSync(ledger.files()[0], ledger.path("one/ledger/000000000001.jsonl"));
  await assert.rejects(verifyLedger(ledger.path("one")), { code: "not_found" });
  ledger.write("two/keep", "");
  Deno.symlinkSync(join(ledger.root, "ledger"), ledger.path("two/ledger"));
  await assert.rejects(verifyLedger(ledger.path("two")), { message: /must be a folder/ });
});
