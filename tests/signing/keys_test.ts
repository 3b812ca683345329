import assert from "node:assert/strict";
import * as nodeCrypto from "node:crypto";
import * as fc from "fast-check";
import { toPem, utf8 } from "../../src/core/encoding.ts";
import { loadSignatureCheck, loadSigner } from "../../src/evidence/signatures.ts";
import { parsePublicKey, prepareEcdsa } from "../../src/signing/ecdsa.ts";
import { readPrivateKey, toDer } from "../../src/signing/private_key.ts";
import { rejects } from "../support/manifests.ts";
import { distrusts, signingProject } from "./support.ts";

Deno.test("DER integers are minimal and never negative", () => {
  const raw = new Uint8Array(64);
  raw[31] = 0x7f;
  raw[62] = 0x80;
  assert.deepEqual(toDer(raw), [0x30, 8, 2, 1, 0x7f, 2, 3, 0, 0x80, 0]);
});

for (const runtime of ["deno 1.41.0", "deno 2.9.6"]) {
  Deno.test(`the check that ${runtime} uses takes good signatures and no others`, async () => {
    using project = await signingProject();
    const signer = await readPrivateKey(project.path("keys/private.pem"));
    const key = parsePublicKey(project.read("keys/public.pem"), "key");
    const other = parsePublicKey(project.read("other/public.pem"), "other");
    const der = nodeCrypto.createPublicKey(key.pem).export({ type: "spki", format: "der" });
    const offCurve = parsePublicKey(toPem("PUBLIC", der.fill(1, 30)), "key");
    assert.equal(signer.fingerprint, key.fingerprint);
    await prepareEcdsa(runtime);
    try {
      await fc.assert(
        fc.asyncProperty(fc.uint8Array(), fc.base64String(), async (message, noise) => {
          const signature = await signer.sign(message);
          assert.ok(key.verifies(message, signature));
          assert.ok(!key.verifies(Uint8Array.of(...message, 0), signature));
          assert.ok(!other.verifies(message, signature));
          assert.ok(!offCurve.verifies(message, signature));
          assert.ok(!key.verifies(message, noise));
        }),
        { seed: 6, numRuns: 20 },
      );
    } finally {
      await prepareEcdsa();
    }
  });
}

Deno.test("a key pair also signs the ledger", async () => {
  using project = await signingProject();
  const signature = await (await loadSigner(project.path("keys/private.pem")))("head");
  const check = await loadSignatureCheck([project.path("keys/public.pem")]);
  assert.ok(await check(utf8("head"), signature));
});

Deno.test("the wrong kind of key is named, with the fix", async () => {
  using project = await signingProject();
  distrusts(() => parsePublicKey(project.read("keys/private.pem"), "k"), /is a private key/);
  const { publicKey } = nodeCrypto.generateKeyPairSync("ed25519");
  const pem = publicKey.export({ type: "spki", format: "pem" });
  distrusts(() => parsePublicKey(pem, "k"), /not a P-256 public key/);
  await rejects(readPrivateKey(project.path("keys/public.pem")), "invalid_config", /private\.pem/);
  const old = project.write("old.pem", "-----BEGIN EC PRIVATE KEY-----\n");
  await rejects(readPrivateKey(old), "invalid_config", /openssl pkcs8/);
});
