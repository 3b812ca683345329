import assert from "node:assert/strict";
import { fillLedger } from "../../scripts/bench/fill_ledger.ts";
import { ledgerDir } from "../../src/evidence/segments.ts";
import { Writer } from "../../src/evidence/writer.ts";
import { platform } from "../../src/platform/mod.ts";
import { intent, refusal, result, sha256 } from "./entries.ts";
import { laterMoment, tempLedger } from "./support.ts";

const PLAIN = { sync: false, sign: undefined };

Deno.test("each record is numbered, hashed and linked as the docs say", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  await ledger.append(refusal("b", "é\n\ud800"));
  let [prev, end] = ["0".repeat(64), 0];
  for (const [index, line] of ledger.lines().entries()) {
    const record = JSON.parse(line);
    assert.deepEqual([record.ledger_version, record.seq], [1, index + 1]);
    assert.deepEqual([record.prev, record.prev_end], [prev, end]);
    assert.equal(record.hash, sha256(line.slice(0, line.lastIndexOf(',"hash":'))));
    [prev, end] = [record.hash, end + new TextEncoder().encode(line).length + 1];
  }
  assert.deepEqual((await ledger.verify()).head, { seq: 3, hash: prev });
  assert.equal(Deno.statSync(ledger.files()[0]).mode! & 0o777, 0o600);
});

Deno.test("a write torn at any byte leaves a ledger that verifies and grows", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  await ledger.append(intent("torn", { text: 'é"}' }));
  const [file] = ledger.files();
  const whole = Deno.readFileSync(file);
  for (let size = whole.lastIndexOf(10, -2) + 1; size < whole.length; size++) {
    Deno.writeFileSync(file, whole.subarray(0, size));
    assert.equal((await ledger.verify()).fault, undefined);
    await ledger.append(refusal("next"));
    await ledger.append(refusal("last"));
    assert.equal((await ledger.verify()).fault, undefined);
    assert.deepEqual((await ledger.calls()).slice(-2).map((c) => c.scan_id), ["next", "last"]);
  }
});

/** Runs `interfere` between a writer's last look at the file and its write. */
async function withInterference(interfere: () => void, work: () => Promise<void>) {
  const { open } = platform.files;
  let pending = true;
  platform.files.open = (path, access) => {
    const file = open(path, access);
    const append = (bytes: Uint8Array) => {
      if (pending) interfere();
      pending = false;
      file.append(bytes);
    };
    return { ...file, append };
  };
  try {
    await work();
  } finally {
    platform.files.open = open;
  }
  assert.equal(pending, false);
}

Deno.test("a writer that is overtaken, or run into by a torn write, tries again", async () => {
  for (const kept of [undefined, 40, -1]) {
    using ledger = tempLedger();
    await ledger.append(refusal("first"));
    await ledger.append(refusal("rival"));
    const rival = `${ledger.lines()[1]}\n`;
    ledger.edit((lines) => lines.pop());
    await withInterference(
      () => ledger.addText(rival.slice(0, kept)),
      () => ledger.append(refusal("mine")),
    );
    await new Writer(ledger.root).append(refusal("cold"), PLAIN);
    const { fault, skipped } = await ledger.verify();
    assert.deepEqual([fault, skipped], [undefined, 1]);
    assert.deepEqual(
      (await ledger.calls()).map((call) => call.scan_id),
      ["first", ...kept === undefined ? ["rival"] : [], "mine", "cold"],
    );
  }
});

Deno.test("a new writer is not misled by an overtaken line at the very end", async () => {
  using ledger = tempLedger();
  await ledger.append(refusal("first"));
  await ledger.append(refusal("stalled"));
  const stalled = ledger.lines()[1];
  ledger.edit((lines) => lines.pop());
  await ledger.call("a", "b", "c", "d");
  ledger.addText(`${stalled}\n`);
  await new Writer(ledger.root).append(refusal("cold"), PLAIN);
  const { fault, head } = await ledger.verify();
  assert.deepEqual([fault, head.seq], [undefined, 10]);
});

Deno.test("a writer whose segment was pruned away joins the newest one", async () => {
  using ledger = tempLedger();
  const idle = new Writer(ledger.root);
  await idle.append(refusal("old"), PLAIN);
  for (const id of ["a", "b"]) {
    await ledger.call(id);
    await ledger.prune(await laterMoment());
  }
  const before = ledger.files();
  await idle.append(refusal("new"), PLAIN);
  assert.deepEqual(ledger.files(), before);
  assert.equal((await ledger.verify()).fault, undefined);
  assert.deepEqual((await ledger.calls()).map((call) => call.scan_id), ["new"]);
});

Deno.test("a ledger that is moved away is begun afresh", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  Deno.renameSync(ledger.root, ledger.path("old"));
  await ledger.call("b");
  const { fault, records } = await ledger.verify();
  assert.deepEqual([fault, records], [undefined, 2]);
});

Deno.test("large records roll over to new segments, and one too large is refused", async () => {
  using ledger = tempLedger({ sync: true });
  const text = "x".repeat(9 * 1024 * 1024);
  for (const id of ["a", "b", "c"]) {
    await new Writer(ledger.root).append(intent(id, { text }), PLAIN);
  }
  // Large arguments are stored beside the ledger, so it takes another field to pass the limit.
  await assert.rejects(ledger.append({ ...intent("d"), policies: [text, text] }), {
    code: "evidence_unavailable",
    message: /larger than 16 MiB/,
  });
  await ledger.call("e");
  assert.deepEqual(ledger.files().map((file) => file.slice(-8)), ["01.jsonl", "04.jsonl"]);
  const { fault, records } = await ledger.verify();
  assert.deepEqual([fault, records], [undefined, 6]);
});

Deno.test("appends that overlap in one process all land, in order", async () => {
  using ledger = tempLedger({ sync: true });
  const ids = Array.from({ length: 20 }, (_, n) => `call${n}`);
  await Promise.all(ids.map((id) => ledger.append(refusal(id))));
  assert.deepEqual((await ledger.calls()).map((call) => call.scan_id), ids);
  assert.equal((await ledger.verify()).skipped, 0);
});

/** What is read and flushed while `work` runs. */
async function observe(work: () => Promise<unknown>) {
  const { open } = platform.files;
  const seen = { bytesRead: 0, synced: [] as string[] };
  platform.files.open = (path, access) => {
    const file = open(path, access);
    const read = (position: number, length: number) => {
      seen.bytesRead += length;
      return file.read(position, length);
    };
    return { ...file, read, sync: () => file.sync().then(() => void seen.synced.push(path)) };
  };
  await work().finally(() => platform.files.open = open);
  return seen;
}

Deno.test("a first append reads only the end of a long ledger", async () => {
  using ledger = tempLedger();
  fillLedger(ledger.root, Array.from({ length: 5000 }, (_, n) => result(`call${n}`)));
  const { bytesRead, synced } = await observe(() => ledger.append(refusal("new")));
  assert.ok(bytesRead < 8192, `read ${bytesRead} bytes`);
  assert.deepEqual(synced, []);
  assert.equal((await ledger.verify()).records, 5001);
});

Deno.test("sync flushes the record, its folders, and first the output", async () => {
  using ledger = tempLedger({ sync: true });
  const { synced } = await observe(() => ledger.call("a"));
  const output = ledger.path(".evidence/a-echo");
  for (const path of [ledger.root, ledgerDir(ledger.root), output, `${output}/scan.txt`]) {
    assert.ok(synced.includes(path), path);
  }
  assert.equal(synced.at(-1), ledger.files()[0]);
});

Deno.test("a ledger that cannot be written refuses, and works again once it can", async () => {
  using ledger = tempLedger();
  const obstacle = ledger.write(".evidence/ledger", "");
  Deno.chmodSync(ledger.root, 0o700);
  await assert.rejects(ledger.append(intent("a")), { code: "evidence_unavailable" });
  Deno.removeSync(obstacle);
  await ledger.call("b");
  assert.equal((await ledger.verify()).records, 2);
});

Deno.test("a ledger of a newer format is neither extended nor judged", async () => {
  using ledger = tempLedger();
  await ledger.call("a");
  ledger.addText('{"ledger_version":2}\n');
  const newer = { code: "evidence_unavailable", message: /ledger_version 2/ };
  await assert.rejects(ledger.append(intent("b")), newer);
  await assert.rejects(ledger.verify(), newer);
});
