import assert from "node:assert/strict";
import { verify } from "node:crypto";
import { loadSignatureCheck } from "../../src/evidence/signatures.ts";
import { refusal, result } from "./entries.ts";
import { rechain, rehash, tempLedger } from "./support.ts";

const TAMPERING: Record<string, [(lines: string[]) => unknown, string, number]> = {
  "an edit": [(l) => l[2] = l[2].replace("local", "admin"), "edited", 3],
  "an edit of the last record": [(l) => l[5] = l[5].replace("success", "timeout"), "edited", 6],
  "an edit with a new hash": [(l) => l[2] = rehash(l[2].replace("local", "admin")), "edited", 3],
  "an edit that breaks the JSON": [(l) => l[2] = l[2].slice(0, 50), "edited", 3],
  "a removal": [(l) => l.splice(2, 2), "removed", 3],
  "a removal of the first record": [(l) => l.shift(), "removed", 1],
  "a swap": [(l) => l.splice(2, 2, l[3], l[2]), "reordered", 3],
  "a swap of the first two": [(l) => l.splice(0, 2, l[1], l[0]), "reordered", 1],
  "a swap of the last two": [(l) => l.splice(4, 2, l[5], l[4]), "reordered", 5],
  "a record moved to the end": [(l) => l.push(...l.splice(1, 1)), "reordered", 2],
  "a copied record": [(l) => l.splice(2, 0, l[1]), "inserted", 3],
  "added text": [(l) => l.unshift("all is well"), "inserted", 1],
  "an added object": [(l) => l.push('{"kind":"result"}'), "edited", 7],
};

for (const [name, [change, kind, seq]] of Object.entries(TAMPERING)) {
  Deno.test(`verify names the record after ${name}, and appending does not hide it`, async () => {
    using ledger = tempLedger();
    await ledger.call("a", "b", "c");
    ledger.edit(change);
    const { fault } = await ledger.verify();
    assert.deepEqual([fault?.kind, fault?.seq], [kind, seq], fault?.message);
    assert.match(fault!.message, new RegExp(`^records? ${seq} .*ledger/000000000001.jsonl, line`));
    await ledger.call("d");
    assert.equal((await ledger.verify()).fault?.seq, seq);
  });
}

Deno.test("verify names a removed segment, first or not", async () => {
  for (
    const [index, message] of [[0, /records 1 to 3 were/], [1, /records 4 to 6 were/]] as const
  ) {
    using ledger = tempLedger();
    for (const id of ["a", "b", "c"]) {
      await ledger.call(id);
      await ledger.append({ kind: "rollover" });
    }
    Deno.removeSync(ledger.files()[index]);
    assert.match((await ledger.verify()).fault!.message, message);
  }
});

Deno.test("verify names the first output that was edited or removed", async () => {
  using ledger = tempLedger();
  await ledger.call("a", "b", "c");
  assert.equal((await ledger.verify()).outputs, 3);
  ledger.write(".evidence/c-echo/scan.txt", "forged");
  assert.match((await ledger.verify()).fault!.message, /call 'c' was edited \(record 6/);
  Deno.removeSync(ledger.path(".evidence/b-echo"), { recursive: true });
  assert.match((await ledger.verify()).fault!.message, /call 'b' was removed/);
});

Deno.test("an output outside the root never counts, even with the right hash", async () => {
  const paths = [
    "../out/x",
    "ABSOLUTE",
    "link",
    "folder/x",
    "",
    "a\0b",
    "ledger/x",
    "n".repeat(999),
  ];
  for (const path of paths) {
    using ledger = tempLedger();
    const outside = ledger.write("out/x", "x");
    await ledger.append(result("x", path.replace("ABSOLUTE", outside)));
    ledger.write(".evidence/ledger/x", "x");
    Deno.symlinkSync(outside, ledger.path(".evidence/link"));
    Deno.symlinkSync(ledger.path("out"), ledger.path(".evidence/folder"));
    assert.match((await ledger.verify()).fault!.kind, /^output_(path|removed)$/);
  }
});

Deno.test("a saved head shows a cut tail and a rewritten chain", async () => {
  using ledger = tempLedger();
  await ledger.call("a", "b");
  const heads = [(await ledger.verify()).head];
  await ledger.call("c");
  assert.equal((await ledger.verify({ heads })).fault, undefined);

  ledger.edit((lines) => {
    lines[0] = lines[0].replace("local", "admin");
    rechain(lines);
  });
  assert.equal((await ledger.verify()).fault, undefined);
  assert.match((await ledger.verify({ heads })).fault!.message, /record 4 is not the saved head/);

  ledger.edit((lines) => lines.splice(2));
  assert.match((await ledger.verify({ heads })).fault!.message, /tail was cut.*ends at 2/);
});

Deno.test("an absent ledger does not verify", async () => {
  using ledger = tempLedger();
  await assert.rejects(ledger.verify(), { code: "not_found" });
});

Deno.test("signatures check by the documented recipe, and stop a rewritten chain", async () => {
  using ledger = tempLedger();
  const keys = ledger.keys();
  ledger.config.evidence.signing_key = keys.private;
  await ledger.call("a", "b");
  const checkSignature = await loadSignatureCheck([keys.public]);
  const { fault, signedFrom } = await ledger.verify({ checkSignature });
  assert.deepEqual([fault, signedFrom], [undefined, 1]);

  const [line] = ledger.lines();
  assert.ok(verify(
    "sha256",
    Buffer.from(line.slice(0, line.lastIndexOf(',"signature":'))),
    { key: Deno.readTextFileSync(keys.public), dsaEncoding: "ieee-p1363" },
    Buffer.from(JSON.parse(line).signature, "base64"),
  ));

  const stranger = await loadSignatureCheck([ledger.keys("other").public]);
  assert.equal((await ledger.verify({ checkSignature: stranger })).fault?.seq, 1);

  const forge = async (change: (line: string, index: number) => string) => {
    ledger.edit((lines) => {
      lines.forEach((line, index) => lines[index] = change(line, index));
      rechain(lines);
    });
    return (await ledger.verify({ checkSignature })).fault!.message;
  };
  const strip = (line: string) => line.replace(/,"signature":"[^"]*"/, "");
  assert.match(await forge((l, n) => n === 2 ? l.replace("local", "admin") : l), /3 is not signed/);
  assert.match(await forge((l, n) => n >= 2 ? strip(l) : l), /3 is unsigned/);
  assert.match(await forge(strip), /no record is signed/);
});

Deno.test("a key can be added late and replaced, and a bad one refuses the append", async () => {
  using ledger = tempLedger();
  const [first, second] = [ledger.keys("first"), ledger.keys("second")];
  await ledger.call("unsigned");
  ledger.config.evidence.signing_key = first.private;
  await ledger.call("a");
  Deno.renameSync(second.private, first.private);
  await ledger.call("b");
  const check = async (...files: string[]) =>
    ledger.verify({ checkSignature: await loadSignatureCheck(files) });
  const { fault, signedFrom } = await check(first.public, second.public);
  assert.deepEqual([fault, signedFrom], [undefined, 3]);
  assert.equal((await check(first.public)).fault?.seq, 5);

  await assert.rejects(check(first.private), { message: /not a P-256 public key/ });
  for (const key of [first.public, ledger.path("missing.pem")]) {
    ledger.config.evidence.signing_key = key;
    await assert.rejects(ledger.append(refusal("c")), { code: "evidence_unavailable" });
  }
});
