/** Large output. */
import assert from "node:assert/strict";
import { document, type Format, FORMATS } from "../documents.ts";
import { manifest, parsingManifest } from "../manifests.ts";
import { watchMemory } from "../memory.ts";
import type { OneCall } from "../probes/one_call.ts";
import { interleave, median, medians } from "../rounds.ts";
import type { Row } from "../row.ts";
import { command } from "../workspace.ts";

const FILE = "tools/large.clad.toml";

export const parse = (format: Format): Row => async ({ workspace, probe }) => {
  const { file, records } = document(workspace, format, 8);
  const { toolclad: measured, bare: base } = await probe<Record<"toolclad" | "bare", number>>(
    "parse",
    workspace.project(),
    ...[format, file, String(records)],
  );
  const work = `Parsing 8 MiB of ${FORMATS[format]}`;
  return [{ work, baseline: "the parsing library alone", unit: "ms", target: 1.3, measured, base }];
};

export const scale = (format: Format): Row => async ({ workspace, program }) => {
  const callAt = (mebibytes: number) => async (): Promise<OneCall> => {
    const { file, records } = document(workspace, format, mebibytes);
    const project = workspace.project({ [FILE]: parsingManifest(file, format) });
    const child = command(project, [...await program("one_call"), FILE], { stdout: "piped" })
      .spawn();
    const peak = watchMemory(child.pid);
    const call: OneCall = await new Response(child.stdout).json().finally(peak);
    Deno.removeSync(project.dir, { recursive: true });
    assert.equal(call.records, records);
    return { ...call, MiB: Math.max(call.MiB, peak()) };
  };
  // More rounds of the slow formats would take longer than all the other rows together.
  const rounds = format.startsWith("json") ? 3 : 1;
  const { large, small } = await interleave({ rounds }, { large: callAt(80), small: callAt(8) });
  return (["ms", "MiB"] as const).map((unit) => ({
    work: `${unit === "ms" ? "Time" : "Peak memory"} of a call with 80 MiB of ${FORMATS[format]}`,
    baseline: "with 8 MiB",
    unit,
    target: 12,
    measured: median(large.map((call) => call[unit])),
    base: median(small.map((call) => call[unit])),
  }));
};

export const flood: Row = async ({ workspace, probe }) => {
  function peakAt(mebibytes: number): () => Promise<number> {
    const exec = ["head", "-c", String(mebibytes * 2 ** 20), "/dev/zero"];
    const project = workspace.project({ [FILE]: manifest("large", exec) });
    return async () => {
      const { truncated, MiB } = await probe<OneCall>("one_call", project, FILE);
      assert.ok(truncated, "the output was not cut at max_bytes");
      return MiB;
    };
  }
  const peaks = await medians({ rounds: 3 }, { measured: peakAt(1024), base: peakAt(100) });
  const work = "Peak memory while a tool prints 1 GiB";
  return [{ work, baseline: "at 100 MiB", unit: "MiB", target: 1.25, ...peaks }];
};
