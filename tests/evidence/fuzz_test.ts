import assert from "node:assert/strict";
import * as fc from "fast-check";
import { utf8 } from "../../src/core/encoding.ts";
import { ToolCladError } from "../../src/core/errors.ts";
import { bundleHead } from "../../src/evidence/bundle.ts";
import { readRecord } from "../../src/evidence/read_record.ts";
import { refusal } from "./entries.ts";
import { laterMoment, rehash, tempLedger } from "./support.ts";

const SEED = { seed: 20260101 };

async function resultOrRefusal<T>(work: () => T | Promise<T>) {
  try {
    return await work();
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError)) throw thrown;
  }
}

Deno.test("arbitrary bytes and JSON are never a record", async () => {
  const line = fc.oneof(fc.uint8Array(), fc.json().map(utf8));
  await fc.assert(
    fc.asyncProperty(line, async (bytes) => {
      assert.notEqual(typeof await resultOrRefusal(() => readRecord(bytes)), "object");
    }),
    { ...SEED, numRuns: 2000 },
  );
});

Deno.test("any one changed byte fails against a saved head", async () => {
  using ledger = tempLedger();
  await ledger.call("a", "b");
  const heads = [(await ledger.verify()).head];
  const [file] = ledger.files();
  const original = Deno.readFileSync(file);
  await fc.assert(
    fc.asyncProperty(
      fc.nat(original.length - 1),
      fc.integer({ min: 1, max: 255 }),
      async (at, bits) => {
        Deno.writeFileSync(file, original.with(at, original[at] ^ bits));
        const verdict = await resultOrRefusal(() => ledger.verify({ heads }));
        assert.ok(!verdict || verdict.fault);
      },
    ),
    { ...SEED, numRuns: 500 },
  );
});

Deno.test("a ledger with forged fields gives a result or a ToolCladError, to every reader", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  const moment = await laterMoment();
  await ledger.call("b");
  await ledger.append(refusal("c"));
  await ledger.prune(moment);
  const originals = ledger.files().map((file) => [file, ledger.lines(file)] as const);
  const records = originals.flatMap(([, lines]) => lines.map((line) => JSON.parse(line)));
  const keys = [...new Set(records.flatMap(Object.keys))].filter((key) => key !== "hash");
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.nat(10),
    fc.constantFrom(2 ** 53 - 1, "rollover", "prune", "__proto__", "../..", "/", "b-echo"),
  );
  const forgery = fc.tuple(
    fc.constantFrom(...records.map((r) => r.seq)),
    fc.constantFrom(...keys),
    value,
  );
  await fc.assert(
    fc.asyncProperty(fc.array(forgery, { minLength: 1, maxLength: 4 }), async (forgeries) => {
      ledger.files().forEach((file) => Deno.removeSync(file));
      for (const [file, lines] of originals) {
        const forged = lines.map((line) => {
          const { hash, ...record } = JSON.parse(line);
          const own = forgeries.filter(([seq]) => seq === record.seq);
          for (const [, key, value] of own) record[key] = value;
          return `${rehash(JSON.stringify({ ...record, hash }))}\n`;
        });
        Deno.writeTextFileSync(file, forged.join(""));
      }
      await resultOrRefusal(ledger.verify);
      await resultOrRefusal(ledger.calls);
      await resultOrRefusal(() => ledger.append(refusal("d")));
      await resultOrRefusal(() => ledger.prune(moment));
    }),
    { ...SEED, numRuns: 200 },
  );
});

Deno.test("a bundle's note gives a head or a ToolCladError", async () => {
  using ledger = tempLedger();
  const note = fc.record({ bundle_version: fc.constantFrom(1, 2, "1"), head: fc.jsonValue() });
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(fc.string(), fc.json(), note.map((n) => JSON.stringify(n))),
      (text) => {
        ledger.write("bundle.json", text);
        return assert.rejects(async () => await bundleHead(ledger.dir), ToolCladError);
      },
    ),
    { ...SEED, numRuns: 200 },
  );
});

Deno.test("a line of any length is read in bounded pieces and skipped", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  ledger.addText("{".repeat(17 * 1024 * 1024));
  await ledger.call("b");
  const { fault, outputs, skipped } = await ledger.verify();
  assert.deepEqual([fault, outputs, skipped], [undefined, 2, 1]);
});
