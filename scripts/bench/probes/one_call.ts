/** The time and the peak memory of a process that makes one call. */
import { readFileSync } from "node:fs";
import { countRecords } from "./records.ts";
import { probe, succeeded } from "./support.ts";

export interface OneCall {
  readonly ms: number;
  readonly MiB: number;
  readonly records: number;
  readonly truncated: boolean;
}

probe(async ({ execute, loadManifest }, [file]): Promise<OneCall> => {
  const manifest = loadManifest(file!);
  const start = performance.now();
  const envelope = await execute(manifest);
  return {
    ms: performance.now() - start,
    MiB: Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))![1]) / 1024,
    records: countRecords(succeeded(envelope)),
    truncated: envelope.output_truncated === true,
  };
});
