import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { ToolCladError } from "../../mod.ts";
import { followChain } from "../../src/signing/chain.ts";
import { readBundle } from "../../src/signing/documents.ts";
import { parseFields } from "../../src/signing/json.ts";
import { parseSignatureFile } from "../../src/signing/signature_file.ts";
import { stateFile } from "../../src/signing/state.ts";
import { platform } from "../../src/platform/mod.ts";
import { REPO } from "../support/project.ts";
import { RELIANT, SCRIPT, TYPES } from "./manifests.ts";
import { distrusts, signingProject } from "./support.ts";

const sample = (name: string) => Deno.readTextFileSync(join(REPO, "tests/signing/samples", name));
const SIGNATURE = sample("signature_v1.sig");
const parse = (text: string) => parseSignatureFile(text, "x.sig");

Deno.test("the stored signature verifies with the stored pin", async () => {
  using project = await signingProject({
    "toolclad.toml": `[signatures]\ndomain = "tools.example"\nstrict = true\n${TYPES}`,
    "tools/paint.clad.toml": RELIANT,
    "tools/paint.clad.toml.sig": SIGNATURE,
    "scripts/paint.sh": SCRIPT,
    ".state/toolclad/pins/tools.example.json": sample("pin_v1.json"),
  });
  assert.equal(project.load("tools/paint.clad.toml").tool.name, "paint");
});

Deno.test("the stored chain record leads to the stored signature", async () => {
  using project = await signingProject();
  const subject = { project: "/srv/agent", tool: "paint" };
  const file = stateFile("chains", platform.sha256("/srv/agent\0paint"));
  project.write(file.slice(project.dir.length), sample("chain_v1.json"));
  const signed = parse(SIGNATURE);
  assert.deepEqual(followChain(signed, subject).warnings, []);
  distrusts(() => followChain({ ...signed, previousHash: undefined }, subject), /chain is broken/);
});

Deno.test("a format that is not known is refused", () => {
  const edited = (fields: object) => () =>
    parse(JSON.stringify({ ...JSON.parse(SIGNATURE), ...fields }));
  distrusts(edited({ toolclad: { version: 2 } }), /second signature is not of version 1/);
  distrusts(edited({ schemapin_version: "2.0" }), /only 1\.x/);
  distrusts(edited({ canonicalization: "v2" }), /only schemapin-v1/);
  distrusts(edited({ expires_at: "never" }), /'expires_at' must be a time/);
  distrusts(() => parse("[".repeat(50_000) + "]".repeat(50_000)), /nests|not valid JSON/);
});

function pathsIn(value: unknown): string[][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    [[], ...pathsIn(inner)].map((rest) => [key, ...rest])
  );
}

/** Any text, any JSON, and `valid` with a piece of its text or one of its values replaced. */
function damaged(valid: string) {
  const spliced = fc.tuple(fc.nat(valid.length), fc.nat(5), fc.string({ unit: "binary" }))
    .map(([at, length, text]) => valid.slice(0, at) + text + valid.slice(at + length));
  const replaced = fc.tuple(fc.constantFrom(...pathsIn(JSON.parse(valid))), fc.jsonValue())
    .map(([path, value]) => {
      const document = JSON.parse(valid);
      path.slice(0, -1).reduce((inner, key) => inner[key], document)[path.at(-1)] = value;
      return JSON.stringify(document);
    });
  return fc.oneof(fc.string({ unit: "binary" }), fc.json(), spliced, replaced, replaced);
}

const BUNDLE = JSON.stringify({
  schemapin_bundle_version: "1.2",
  expires_at: "2100-01-01T00:00:00Z",
  documents: [JSON.parse(sample("pin_v1.json"))],
  revocations: [{ revoked_keys: [{ fingerprint: `sha256:${"0".repeat(64)}`, reason: "lost" }] }],
});

for (
  const [name, valid, read] of [
    ["signature", SIGNATURE, parse],
    ["bundle", BUNDLE, (text: string) => readBundle(parseFields(text, "b.json"))],
  ]
) {
  Deno.test(`a damaged ${name} gives a result or a refusal, and nothing else`, () => {
    assert.ok(read(valid));
    fc.assert(
      fc.property(damaged(valid), (text) => {
        try {
          return typeof read(text) === "object";
        } catch (error) {
          return error instanceof ToolCladError && error.code === "signature_invalid";
        }
      }),
      { seed: 6, numRuns: 2000 },
    );
  });
}
