import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { sha256 } from "../evidence/entries.ts";
import { cli } from "../support/cli.ts";
import { tempProject } from "../support/project.ts";
import { manifest } from "./serve_fixture.ts";

const noisy = (name: string, evidence = "") =>
  manifest(name, ["sh", "-c", "echo out; printf 'err \\377' >&2"], {
    tool: `allow_interpreter = true\n[tool.evidence]\n${evidence}`,
  });
const STDERR = Uint8Array.of(...new TextEncoder().encode("err "), 0xff);

Deno.test("stderr is stored, verified, exported and pruned like the output", async () => {
  using project = tempProject({
    "tools/quiet.clad.toml": manifest("quiet", ["echo", "out"]),
    "tools/own.clad.toml": noisy("own"),
    "tools/shared.clad.toml": noisy("shared", 'output_dir = "{evidence_dir}/all"'),
    "tools/unkept.clad.toml": noisy("unkept", "capture = false"),
  });
  const json = async (...words: string[]) => (await cli(project, [...words, "--json"])).json;
  const [quiet, own, shared, unkept] = await Promise.all(
    ["quiet", "own", "shared", "unkept"].map(async (name) => {
      const envelope = await json("run", name);
      return { ...await json("evidence", "show", envelope.scan_id), envelope };
    }),
  );
  assert.deepEqual(readdirSync(dirname(quiet.output_file)), ["scan.txt"]);
  assert.deepEqual([quiet.envelope.stderr_hash, unkept.stderr_file], [undefined, undefined]);
  for (const { envelope, records } of [own, shared, unkept]) {
    const hash = `sha256:${sha256(STDERR)}`;
    assert.deepEqual([envelope.stderr_hash, records[1].stderr_hash], [hash, hash]);
  }
  for (const call of [own, shared]) assert.deepEqual(Deno.readFileSync(call.stderr_file), STDERR);

  assert.ok((await json("evidence", "export", "bundle")).ok);
  Deno.removeSync((await json("evidence", "show", own.scan_id, "bundle")).stderr_file);
  assert.match(
    (await json("evidence", "verify", "bundle")).fault.message,
    /the stderr of .* removed/,
  );
  Deno.writeTextFileSync(shared.stderr_file, "all was well");
  assert.equal((await json("evidence", "verify")).fault.kind, "output_edited");

  assert.equal((await json("evidence", "prune", "--older-than", "0s")).pruned.damaged_outputs, 1);
  assert.deepEqual(readdirSync(project.evidence).sort(), ["all", "ledger"]);
  assert.deepEqual(readdirSync(`${project.evidence}/all`), []);
});
