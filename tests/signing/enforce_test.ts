import assert from "node:assert/strict";
import { openToolbox } from "../../mod.ts";
import { readManifest } from "../../src/toolbox/load_file.ts";
import { readSnapshot } from "../../src/toolbox/load_folder.ts";
import { Signatures } from "../../src/signing/coverage.ts";
import { offlineVerifier } from "../../src/signing/enforce.ts";
import { subjectsAt } from "../../src/signing/subjects.ts";
import { offlineTrust } from "../../src/signing/trust.ts";
import { echoTool, RELIANT, SCRIPT, TYPES } from "./manifests.ts";
import { distrusts, GREET, signingProject, TRUST_KEY } from "./support.ts";

const REQUIRED = { requireSignatures: true };

Deno.test("only a manifest that a trusted key signed, under its own name, loads", async () => {
  using project = await signingProject();
  distrusts(project.load, /not signed/);
  await project.sign(GREET, {}, "other");
  distrusts(project.load, /not trusted/);
  await project.sign();
  assert.equal(project.load().tool.name, "greet");
  for (const end of ["", ".sig"]) {
    project.write(`tools/b.clad.toml${end}`, project.read(GREET + end));
  }
  distrusts(() => project.load("tools/b.clad.toml"), /does not list its name/);
  project.write(GREET, `${echoTool("greet")}\n`);
  distrusts(project.load, /has changed since it was signed/);
});

Deno.test("with no signer configured, the refusal says what to set", async () => {
  using project = await signingProject({ "toolclad.toml": "" });
  await project.sign(GREET, { domain: "a.example" });
  distrusts(project.load, /set key, trust_bundle or domain under \[signatures\]/);
  project.write("toolclad.toml", `[signatures]\ndomain = "a.example"`);
  distrusts(project.load, /no key is pinned for a\.example/);
  project.write("toolclad.toml", `[signatures]\ndomain = "https://a.example"`);
  distrusts(project.load, /is not a host name/);
  project.write("toolclad.toml", TRUST_KEY);
  Deno.chmodSync(project.path("keys/public.pem"), 0o666);
  distrusts(project.load, /world-writable/);
});

Deno.test("the bytes that are verified are those that were parsed", async () => {
  using project = await signingProject();
  await project.sign();
  const good = readManifest(project.path(GREET));
  project.write(GREET, echoTool("greet", "changed"));
  assert.deepEqual(offlineVerifier(good.project).check(good.contract), []);
  const bad = readManifest(project.path(GREET));
  project.write(GREET, echoTool("greet"));
  distrusts(() => offlineVerifier(bad.project).check(bad.contract), /has changed/);
});

Deno.test("a folder's signature covers what lies beneath it, and its list cannot be edited", async () => {
  const deep = "tools/a/b/deep.clad.toml";
  using project = await signingProject({ [deep]: echoTool("deep") });
  await project.sign(deep, {}, "other");
  await project.sign("tools");
  assert.equal(project.load(deep).tool.name, "deep");
  const original = project.read("tools/.schemapin.sig");
  project.write("tools/new.clad.toml", echoTool("new"));
  distrusts(() => project.load("tools/new.clad.toml"), /not signed/);
  await project.sign("tools", {}, "other");
  const { file_manifest, skill_hash } = JSON.parse(project.read("tools/.schemapin.sig"));
  project.write("tools/.schemapin.sig", original);
  project.edit("tools/.schemapin.sig", { file_manifest, toolclad: undefined });
  distrusts(() => project.load("tools/new.clad.toml"), /was edited/);
  project.edit("tools/.schemapin.sig", { skill_hash });
  distrusts(() => project.load("tools/new.clad.toml"), /does not verify/);
});

Deno.test("a folder's two signatures are verified once for all of its manifests", async () => {
  using project = await signingProject();
  for (let i = 0; i < 50; i++) project.write(`tools/t${i}.clad.toml`, echoTool(`t${i}`));
  await project.sign("tools");
  const trust = offlineTrust({ key: project.path("keys/public.pem") });
  const { key } = trust.keys[0];
  let checks = 0;
  const counting = { ...key, verifies: (...given) => (checks++, key.verifies(...given)) };
  const signatures = new Signatures({ ...trust, keys: [{ key: counting, source: "key" }] }, true);
  const covered = subjectsAt(project.path("tools")).map((subject) => signatures.covering(subject));
  assert.deepEqual([covered.length, checks], [51, 2]);
});

for (const signed of ["tools/paint.clad.toml", "tools"]) {
  Deno.test(`a signature of ${signed} covers custom types and the executor`, async () => {
    const paint = "tools/paint.clad.toml";
    const files = {
      [paint]: RELIANT,
      "scripts/paint.sh": SCRIPT,
      "toolclad.toml": TRUST_KEY + TYPES,
    };
    using project = await signingProject(files);
    const { file } = await project.sign(signed);
    const reordered = `[types.colour]\nallowed = [ 'red', 'green' ]\nbase = "enum"\n`;
    project.write("toolclad.toml", `${TRUST_KEY}${reordered}[types.unused]\nbase = "port"\n`);
    assert.equal(project.load(paint).tool.name, "paint");
    const refusesBoth = (fault: RegExp) => {
      distrusts(() => project.load(paint), fault);
      distrusts(() => project.verify(signed), fault);
      for (const [name, text] of Object.entries(files)) project.write(name, text);
    };
    project.write("toolclad.toml", TRUST_KEY + TYPES.replace("green", "blue"));
    refusesBoth(/custom type 'colour' is not the one that was signed/);
    project.write("scripts/paint.sh", `${SCRIPT}echo more\n`);
    refusesBoth(/executor is not the one that was signed/);
    Deno.removeSync(project.path("scripts/paint.sh"));
    refusesBoth(/executor .* is not a file/);
    project.edit(file.slice(project.dir.length), { toolclad: undefined });
    refusesBoth(/only a second signature covers/);
  });
}

Deno.test("a vendor's folder is signed with the types that it brings", async () => {
  using project = await signingProject({
    "tools/vendor/toolclad.toml": TYPES,
    "tools/vendor/paint.clad.toml": RELIANT,
    "scripts/paint.sh": SCRIPT,
  });
  await project.sign("tools");
  const { operations, failures } = await readSnapshot(project.path("tools"), REQUIRED);
  const tools = [...operations.values()];
  assert.deepEqual([tools.map(({ name }) => name), failures], [["greet", "paint"], []]);
});

Deno.test("a reload keeps the signed version of a changed file, and drops what is not trusted", async () => {
  using project = await signingProject();
  await project.sign();
  const toolbox = await openToolbox(project.path("tools"), REQUIRED);
  const says = async () => {
    await toolbox.reload();
    return (await toolbox.call("greet", {})).results.raw_output.trim();
  };
  try {
    project.write(GREET, echoTool("greet", "changed"));
    assert.equal(await says(), "hello");
    await project.sign();
    assert.equal(await says(), "changed");
    Deno.removeSync(project.path("keys/public.pem"));
    await assert.rejects(says(), /public\.pem/);
  } finally {
    await toolbox.close();
  }
});

Deno.test("an enforced chain takes only the next version", async () => {
  using project = await signingProject({ "toolclad.toml": `${TRUST_KEY}enforce_chain = true\n` });
  const release = (word: string, previousHash?: string, path = GREET) => {
    project.write(GREET, echoTool("greet", word));
    return project.sign(path, { previousHash });
  };
  const first = await release("one");
  project.load();
  await release("two");
  distrusts(project.load, /chain is broken[^]*--previous-hash sha256:/);
  distrusts(() => project.verify(GREET, { chainsOf: project.dir }), /chain is broken/);
  const second = await release("two", first.root);
  project.load();
  project.load();

  await release("one");
  distrusts(project.load, /chain is broken/);
  project.edit(`${GREET}.sig`, { toolclad: undefined, previous_hash: second.root });
  distrusts(project.load, /already been replaced/);
  Deno.removeSync(project.path(`${GREET}.sig`));
  await release("three", undefined, "tools");
  distrusts(project.load, /chain is broken/);
  await release("three", second.root, "tools");
  assert.deepEqual(project.load().command.exec, ["echo", "three"]);
});

Deno.test("an enforced chain does not take an old executor back", async () => {
  const [PAINT, EXECUTOR] = ["tools/paint.clad.toml", "scripts/paint.sh"];
  using project = await signingProject({
    "toolclad.toml": `${TRUST_KEY}enforce_chain = true\n${TYPES}`,
    [PAINT]: RELIANT,
    [EXECUTOR]: SCRIPT,
  });
  await project.sign(PAINT);
  const old = project.read(`${PAINT}.sig`);
  project.load(PAINT);
  await new Promise((resolve) => setTimeout(resolve, 1100)); // Signing times are whole seconds.
  project.write(EXECUTOR, `${SCRIPT}# mended\n`);
  await project.sign(PAINT);
  project.load(PAINT);
  project.write(EXECUTOR, SCRIPT);
  project.write(`${PAINT}.sig`, old);
  distrusts(() => project.load(PAINT), /a later signature/);
});

Deno.test("a vendor's manifest is signed with the types and root that load it", async () => {
  const PAINT = "tools/vendor/paint.clad.toml";
  using project = await signingProject({
    "tools/vendor/toolclad.toml": TYPES,
    [PAINT]: RELIANT,
    "scripts/paint.sh": SCRIPT,
  });
  await project.sign(PAINT);
  project.verify(PAINT);
  assert.equal(project.load(PAINT).tool.name, "paint");
});
