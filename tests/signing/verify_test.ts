import assert from "node:assert/strict";
import { createHash, verify } from "node:crypto";
import { Buffer } from "node:buffer";
import { canonicalJson } from "../../src/signing/json.ts";
import { readPrivateKey } from "../../src/signing/private_key.ts";
import { offlineTrust } from "../../src/signing/trust.ts";
import { verifyPath } from "../../src/signing/verify.ts";
import { rejects } from "../support/manifests.ts";
import { echoTool } from "./manifests.ts";
import { distrusts, GREET, signingProject } from "./support.ts";

const SIG = `${GREET}.sig`;
const SOME_HASH = `sha256:${"a".repeat(64)}`;

Deno.test("a folder's signature follows SchemaPin's recipe", async () => {
  using project = await signingProject({
    "tools/a/notes.txt": "notes",
    "tools/10": "",
    "tools/9": "",
  });
  await project.sign("tools");
  const sha = (text: string) => createHash("sha256").update(text).digest();
  const names = ["10", "9", "a/notes.txt", "greet.clad.toml"];
  const root = sha(names.map((n) => sha(n + project.read(`tools/${n}`)).toString("hex")).join(""));
  const document = JSON.parse(project.read("tools/.schemapin.sig"));
  assert.equal(document.skill_hash, `sha256:${root.toString("hex")}`);
  assert.equal(document.schemapin_version, "1.3");
  const signature = Buffer.from(document.signature, "base64");
  assert.ok(verify("sha256", root, project.read("keys/public.pem"), signature));
});

Deno.test("verifying a folder names each file that was added, removed, changed or linked", async () => {
  using project = await signingProject({
    "tools/a.txt": "a",
    "tools/b.txt": "b",
    "tools/__proto__": "",
  });
  await project.sign("tools");
  assert.equal(project.verify("tools").signatures[0].files.size, 4);
  project.write("tools/a.txt", "A");
  Deno.removeSync(project.path("tools/b.txt"));
  project.write("tools/sub/.hidden", "");
  Deno.symlinkSync("a.txt", project.path("tools/link"));
  distrusts(
    () => project.verify("tools"),
    /^4 problems[^]*'a.txt' was changed[^]*'b.txt' was removed[^]*'sub\/.hidden' was added[^]*symbolic link/,
  );
  await rejects(project.sign("tools"), "signature_invalid", /symbolic link/);
});

Deno.test("a folder with no signature of its own is verified manifest by manifest", async () => {
  using project = await signingProject({ "tools/b.clad.toml": echoTool("b") });
  await project.sign();
  distrusts(() => project.verify("tools"), /not signed[^]*b\.clad\.toml/);
  await project.sign("tools/b.clad.toml");
  assert.equal(project.verify("tools").signatures.length, 2);
});

Deno.test("what cannot be signed is refused", async () => {
  using project = await signingProject({ "bad.clad.toml": "[tool]\n", "empty/x.txt": "" });
  await rejects(project.sign("."), "usage", /private key .* lies in the folder/);
  await rejects(project.sign("empty"), "not_found", /no \*\.clad\.toml/);
  await rejects(project.sign("empty/x.txt"), "usage", /not a \*\.clad\.toml/);
  await rejects(project.sign("gone"), "not_found", /does not exist/);
  await rejects(project.sign("bad.clad.toml"), "invalid_manifest", /name/);
});

Deno.test("the second signature binds every other field", async () => {
  using project = await signingProject();
  const expiresAt = new Date("2100-01-01");
  await project.sign(GREET, {
    domain: "a.example",
    expiresAt,
    schemaVersion: "1",
    previousHash: SOME_HASH,
  });
  const original = project.read(SIG);
  const edits = {
    domain: "b.example",
    expires_at: "2101-01-01T00:00:00Z",
    schema_version: "2",
    previous_hash: SOME_HASH.replace("aa", "bb"),
    signed_at: "2020-01-01T00:00:00Z",
  };
  for (const [field, value] of Object.entries(edits)) {
    for (const edited of [value, undefined]) {
      project.write(SIG, original);
      project.edit(SIG, { [field]: edited });
      distrusts(() => project.verify(), /second signature does not verify/);
    }
  }
  project.write(SIG, original);
  project.edit(SIG, { toolclad: undefined });
  assert.equal(project.verify().signatures[0].second, undefined);
  distrusts(() => project.verify(GREET, { strict: true }), /no second signature/);
});

Deno.test("expiry is a warning, and a failure when strict", async () => {
  using project = await signingProject();
  await project.sign(GREET, { expiresAt: new Date("2020-01-01") });
  assert.match(project.verify().warnings[0].message, /2020-01-01T00:00:00Z \(signature_expired\)/);
  distrusts(() => project.verify(GREET, { strict: true }), /signature_expired/);
});

Deno.test("a signature must follow the hash that was asked for", async () => {
  using project = await signingProject();
  await project.sign();
  distrusts(() => project.verify(GREET, { previousHash: SOME_HASH }), /follows no version/);
  await project.sign(GREET, { previousHash: SOME_HASH });
  assert.deepEqual(project.verify(GREET, { previousHash: SOME_HASH }).warnings, []);
});

Deno.test("a bundle trusts each key for its own domain, until it is revoked or expires", async () => {
  using project = await signingProject();
  const documents = [
    { domain: "a.example", public_key_pem: project.read("keys/public.pem") },
    { domain: "b.example", public_key_pem: project.read("other/public.pem") },
  ];
  const check = (fields = {}, config = {}) => {
    const bundle = { schemapin_bundle_version: "1.2", documents, ...fields };
    const trust_bundle = project.write("bundle.json", JSON.stringify(bundle));
    return verifyPath(project.path(GREET), offlineTrust({ trust_bundle, ...config }));
  };
  for (
    const [domain, fault] of [["b.example", /not trusted/], ["c.example", /no key/], [
      "",
      /no domain/,
    ]]
  ) {
    await project.sign(GREET, { domain });
    distrusts(check, fault);
  }
  assert.equal(check({}, { domain: "A.example" }).signatures[0].trusted.source, "trust_bundle");
  await project.sign(GREET, { domain: "a.example" });
  assert.equal(check().signatures[0].trusted.domain, "a.example");
  distrusts(() => check({}, { domain: "b.example" }), /domain_mismatch/);
  distrusts(() => check({ expires_at: "2020-01-01T00:00:00Z" }), /bundle expired/);
  const revoked_keys = [{ fingerprint: project.fingerprint, reason: "superseded" }];
  const key = project.path("keys/public.pem");
  distrusts(() => check({ revocations: [{ revoked_keys }] }, { key }), /superseded \(key_revoked/);
  const listed = [{ ...documents[0], revoked_keys: [project.fingerprint.toUpperCase()] }];
  distrusts(() => check({ documents: listed }), /key_revoked/);

  const bundle_authority = { kid: "a", public_key_pem: documents[1].public_key_pem };
  const body = { schemapin_bundle_version: "1.2", documents, bundle_authority, signature: "" };
  const authority = await readPrivateKey(project.path("other/private.pem"));
  const signature = await authority.sign(Buffer.from(canonicalJson(body)));
  assert.equal(check({ bundle_authority, signature }).signatures.length, 1);
  distrusts(() => check({ bundle_authority, signature, revocations: [] }), /bundle has changed/);
});

Deno.test("keys, signatures and bundles still read with a BOM and CRLF", async () => {
  using project = await signingProject();
  const resave = (name: string) =>
    project.write(name, `\ufeff${project.read(name).replaceAll("\n", "\r\n")}`);
  ["keys/private.pem", "keys/public.pem"].forEach(resave);
  await project.sign(GREET, { domain: "a.example" });
  resave(SIG);
  assert.ok(project.verify(GREET, { strict: true }).signatures[0].second);
  const documents = [{ domain: "a.example", public_key_pem: project.read("keys/public.pem") }];
  project.write("b.json", JSON.stringify({ schemapin_bundle_version: "1.2", documents }, null, 2));
  const trust = offlineTrust({ trust_bundle: resave("b.json") });
  assert.equal(verifyPath(project.path(GREET), trust).signatures.length, 1);
});
