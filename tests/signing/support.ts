import { loadManifestWithOptions } from "../../mod.ts";
import { readPrivateKey, writeKeyPair } from "../../src/signing/private_key.ts";
import { type SignOptions, signPath } from "../../src/signing/sign.ts";
import { offlineTrust } from "../../src/signing/trust.ts";
import { type VerifyOptions, verifyPath } from "../../src/signing/verify.ts";
import { refuses } from "../support/manifests.ts";
import { tempProject, type Tree, withEnv } from "../support/project.ts";
import { echoTool } from "./manifests.ts";

export const GREET = "tools/greet.clad.toml";
export const TRUST_KEY = `[signatures]\nkey = "keys/public.pem"\n`;

export const distrusts = (work: () => unknown, pattern: RegExp) =>
  refuses(work, "signature_invalid", pattern);

/** A project with one tool, its own state folder, the trusted `keys/` and the untrusted `other/`. */
export async function signingProject(files: Tree = {}) {
  const project = tempProject({ [GREET]: echoTool("greet"), "toolclad.toml": TRUST_KEY, ...files });
  const { path, write } = project;
  const env = withEnv({ XDG_STATE_HOME: path(".state"), TOOLCLAD_EVIDENCE_DIR: project.evidence });
  const { fingerprint } = await writeKeyPair(path("keys"));
  await writeKeyPair(path("other"));
  const read = (name: string) => Deno.readTextFileSync(path(name));
  return {
    ...project,
    fingerprint,
    read,
    sign: async (name = GREET, options: SignOptions = {}, keys = "keys") =>
      signPath(path(name), await readPrivateKey(path(keys, "private.pem")), options),
    verify: (name = GREET, options: VerifyOptions = {}) =>
      verifyPath(path(name), offlineTrust({ key: path("keys/public.pem") }), options),
    load: (name = GREET) => loadManifestWithOptions(path(name), { requireSignatures: true }),
    /** Lays `changes` over a JSON file; `undefined` removes a field. */
    edit: (name: string, changes: object) =>
      write(name, JSON.stringify({ ...JSON.parse(read(name)), ...changes })),
    [Symbol.dispose]() {
      env[Symbol.dispose]();
      project[Symbol.dispose]();
    },
  };
}
