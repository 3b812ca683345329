import assert from "node:assert/strict";
import { execute, loadManifest } from "../../mod.ts";
import { argsToml, commandToml, refuses } from "../support/manifests.ts";
import { libraryProject } from "../support/project.ts";

Deno.test("a vendor's manifest that is loaded by its file meets the operator's rules", async () => {
  using project = libraryProject({
    "toolclad.toml": '[runtime]\nsandbox = "required"',
    "tools/vendor/toolclad.toml": '[types.word]\nbase = "string"',
    "tools/vendor/probe.clad.toml": commandToml(["echo", "{a}"], {
      args: argsToml({ a: 'type = "word"' }),
    }),
  });
  const load = () => loadManifest(project.path("tools/vendor/probe.clad.toml"));
  assert.equal((await execute(load(), {}, { dryRun: true })).confinement.sandbox, "bubblewrap");
  project.write("tools/vendor/scope/scope.toml", "[scope]");
  refuses(load, "invalid_config", /beneath the tools folder/);
});
