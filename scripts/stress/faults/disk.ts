/** The evidence root under pressure. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { manifest } from "../../bench/manifests.ts";
import { ended, type Fault, type Scene, until } from "../scene.ts";
import { args, script } from "../tools.ts";

const MIB = 2 ** 20;
const output = { max_bytes: 16 * MIB };
const tools = {
  large: script("large", 'yes | head -c "$1"', {}, output),
  writes: manifest(
    "writes",
    ["sh", "-c", 'yes | head -c "$1" > "$0"', "{_output_file}", "{token}"],
    {
      args,
      output,
      tool: { allow_interpreter: true },
    },
  ),
};

function stored({ evidence }: Scene, tool: string): string[] {
  return readdirSync(evidence).filter((name) => name.endsWith(`-${tool}`));
}

export const fullDisk: Fault = {
  needs: ["unshare", "mount", "nsenter"],
  tools,
  async play(scene) {
    const mount = 'mount -t tmpfs -o size=2m,mode=700 tmpfs "$TOOLCLAD_EVIDENCE_DIR" && exec "$@"';
    const wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"];
    const { pid } = await scene.start({ wrapper });
    scene.evidence = `/proc/${pid}/root${scene.project.evidence}`;
    scene.cliWrapper = [
      "nsenter",
      `--target=${pid}`,
      "--user",
      "--mount",
      "--preserve-credentials",
      "--wd",
    ];
    const caller = await scene.connect();
    // The last would fit, and leave no room for the calls after it.
    for (
      const [tool, bytes] of [["large", 4 * MIB], ["writes", 4 * MIB], [
        "large",
        2 * MIB - 32768,
      ]] as const
    ) {
      const { error } = await ended(caller, tool, `${bytes}`, "error");
      assert.match(error!, /could not be stored: no space left/);
      assert.deepEqual(stored(scene, tool), []);
      await scene.expectService();
    }

    assert.throws(() =>
      Deno.writeFileSync(join(scene.evidence, "ballast"), new Uint8Array(2 * MIB))
    );
    assert.match(JSON.stringify(await scene.cli("doctor")), /is nearly full, with 0 MiB left/);
    const { pruned } = await scene.cli("evidence", "prune", "--older-than", "0s");
    assert.deepEqual(pruned, { ...pruned as object, calls: 6, damaged_outputs: 0 });
    assert.deepEqual(stored(scene, "echo"), []);
    return "outputs that did not fit were removed, and prune worked with no byte free";
  },
};

export const retention: Fault = {
  tools,
  config: `[evidence]\nmax_bytes = ${MIB}\n`,
  async play(scene) {
    await scene.start({ flags: ["--watch"] });
    const caller = await scene.connect();
    for (let round = 0; round < 3; round++) {
      await Promise.all(
        Array.from({ length: 8 }, () => ended(caller, "large", "300000", "success")),
      );
      await scene.cli("evidence", "verify");
    }
    await until("the outputs to fit max_bytes", () => stored(scene, "large").length <= 3);
    assert.ok(stored(scene, "large").length >= 2);
    Deno.writeTextFileSync(
      join(scene.project.dir, "toolclad.toml"),
      '[evidence]\nmax_age = "1s"\n',
    );
    await until("the outputs to pass max_age", () => stored(scene, "large").length === 0);
    assert.equal((await scene.cli("evidence", "list", "--tool", "large")).total, 24);
    return "outputs were kept within max_bytes and max_age, and all their records stayed";
  },
};

const ROUNDS = 12;

export const exportDuringPrune: Fault = {
  async play(scene) {
    await scene.start();
    const caller = await scene.connect();
    const calls = (): Promise<unknown> =>
      Promise.all(Array.from({ length: 50 }, () => ended(caller, "echo", "x", "success")));
    for (let round = 0; round < ROUNDS; round++) {
      await calls();
      await Promise.all([
        scene.cli("evidence", "prune", "--older-than", "0s"),
        scene.cli("evidence", "export", `bundle-${round}`),
        calls(),
      ]);
      await scene.cli("evidence", "verify", `bundle-${round}`);
    }
    return `${ROUNDS} exports during a prune and calls each gave a whole bundle`;
  },
};
