/** Signatures that SchemaPin's own implementation made. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { loadManifest } from "../../mod.ts";
import { discoverTrust } from "../../src/signing/discovery.ts";
import { offlineTrust } from "../../src/signing/trust.ts";
import { verifyPath } from "../../src/signing/verify.ts";
import { cli } from "../support/cli.ts";
import { refuses } from "../support/manifests.ts";
import { interopTest } from "../support/needs.ts";
import { tempProject, withEnv } from "../support/project.ts";

const FOLDERS = ["plain", "future", "expired", "chain-1", "chain-2", "two-files"];

function copyOf(dir: string) {
  const project = tempProject();
  cpSync(join(dir, "schemapin"), project.dir, { recursive: true });
  return { ...project, read: (name: string) => Deno.readTextFileSync(project.path(name)) };
}

interopTest("each folder verifies, and fails with any one byte of a file changed", (dir) => {
  using project = copyOf(dir);
  const byKey = offlineTrust({ key: project.path("public.pem") });
  const byBundle = offlineTrust({ trust_bundle: project.path("trust-bundle.json") });
  for (const folder of FOLDERS) {
    const verify = (trust = byKey) => verifyPath(project.path(folder), trust);
    for (const trust of [byKey, byBundle]) {
      const { signatures: [signed], warnings } = verify(trust);
      assert.equal(signed.expired, folder === "expired");
      assert.deepEqual(
        warnings.map(({ message }) => message.endsWith("(signature_expired)")),
        signed.expired ? [true] : [],
      );
    }
    for (const name of verify().signatures[0].files.keys()) {
      const bytes = Deno.readFileSync(project.path(folder, name));
      for (const at of [0, bytes.length >> 1, bytes.length - 1]) {
        project.write(join(folder, name), bytes.with(at, bytes[at] ^ 1));
        refuses(verify, "signature_invalid", /was changed after the folder was signed/);
      }
      project.write(join(folder, name), bytes);
    }
  }
});

interopTest("the chain holds, the revocation revokes, and strict wants more", async (dir) => {
  using project = copyOf(dir);
  const verify = (...args: string[]) =>
    cli(project, ["verify", "--key", "public.pem", "--json", ...args]);
  const [first] = (await verify("chain-1")).json.signatures;
  assert.deepEqual([first.schema_version, first.second_signature], ["1.0.0", false]);
  const [second] = (await verify("chain-2", "--previous-hash", first.skill_hash)).json.signatures;
  assert.equal(second.schema_version, "1.1.0");
  for (
    const [args, fault] of [
      [["chain-1", "--previous-hash", second.skill_hash], /chain is broken/],
      [["plain", "--revocations", "revocation.json"], /key_compromise \(key_revoked\)/],
      [["future", "--strict"], /no second signature/],
    ]
  ) assert.match((await verify(...args)).json.error.message, fault);
});

interopTest("a manifest loads under the folder's signature and the signed bundle", (dir) => {
  using project = copyOf(dir);
  project.write(
    "toolclad.toml",
    `[signatures]\nrequire = true\ntrust_bundle = "trust-bundle.json"`,
  );
  const load = () => loadManifest(project.path("two-files/greet.clad.toml"));
  assert.equal(load().tool.name, "greet");
  project.write("trust-bundle.json", project.read("trust-bundle.json").replace("2125", "2126"));
  refuses(load, "signature_invalid", /bundle has changed/);
});

interopTest("the discovery document and the TXT record agree", async (dir) => {
  using project = copyOf(dir);
  using _state = withEnv({ XDG_STATE_HOME: project.path(".state") });
  const trust = await discoverTrust("tools.example", true, {
    fetch: () => Promise.resolve(new Response(project.read("well-known.json"))),
    resolveHost: () => Promise.resolve([]),
    resolveTxt: () => Promise.resolve([project.read("dns-txt.txt")]),
  });
  assert.equal(verifyPath(project.path("plain"), trust).signatures[0].trusted.source, "discovery");
});
