import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { migratePath } from "../../src/authoring/migrate/files.ts";
import type { ArgSpec } from "../../src/core/args/spec.ts";
import { findManifests } from "../../src/project/manifest_files.ts";
import { readManifest } from "../../src/toolbox/load_file.ts";
import { cli } from "../support/cli.ts";
import { interopTest } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";

const SCOPE = '[scope]\nallowed_domains = ["example.com"]\n';

function sample({ type, definition, pattern }: ArgSpec) {
  const texts = ["example.com", "7"].filter((text) => pattern?.matches(text) ?? true);
  const byType = { url: "https://example.com/", integer: 7, port: 7, boolean: true };
  return definition.allowed?.at(-1) ?? byType[type as keyof typeof byType] ?? texts[0];
}

interopTest("other people's manifests migrate, and keep their argv", async (dir) => {
  using project = tempProject({ "scope.toml": SCOPE });
  for (const copy of ["old", "new"]) {
    cpSync(`${dir}/manifests`, project.path(copy), { recursive: true });
  }
  const argv = async (file: string, args: object) => {
    const { json } = await cli(project, [
      ...["test", file, "--json", "--args-json", JSON.stringify(args)],
      ...["--resolve", "example.com=93.184.215.14"],
    ], { env: { TOOLCLAD_SCOPE_FILE: project.path("scope.toml") } });
    // An output file's folder is named after the call.
    return json.argv?.map((entry: string) => entry.replace(/(?<=\.evidence\/)[^/]+/, "")) ??
      json.error.code;
  };

  const files = findManifests(project.path("new"), undefined).map(({ file }) => file);
  let compared = 0;
  for (const file of files) {
    const [{ decisions, error }] = await migratePath(file, true);
    assert.equal(error, undefined, file);
    assert.equal((await migratePath(file, true))[0].diff, "", file);
    if (file.endsWith("submit_triage.clad.toml")) {
      const keys = decisions.map(({ key }) => key!.split(".").at(-1));
      assert.deepEqual(keys, ["feeds_decision", "feeds_decision"]);
      continue;
    }
    const { warnings, args } = readManifest(file).contract;
    assert.deepEqual([decisions, warnings], [[], []], file);
    const all = [...args.values()];
    for (const given of [all, all.filter(({ definition }) => definition.required)]) {
      const values = Object.fromEntries(given.map((arg) => [arg.name, sample(arg)]));
      const old = file.replace(project.path("new"), project.path("old"));
      const [before, after] = await Promise.all([argv(old, values), argv(file, values)]);
      assert.ok(Array.isArray(after), `${file}: ${after}`);
      if (before === "invalid_manifest") continue;
      assert.deepEqual(after, before, file);
      compared++;
    }
  }
  assert.ok(compared > 0);
});
