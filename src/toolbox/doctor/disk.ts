/** Whether the evidence root's disk is nearly full. It asks `df`, as one runtime has no `statfs`. */
import { findSystemProgram } from "../../process/program.ts";
import { runProcess } from "../../process/run.ts";

/** Nearly full is less than a tenth free, and also less than this many KiB or files. */
const MEASURES = [
  { flag: "-Pk", plenty: 5 * 1024 * 1024, say: (kib: number) => `${Math.floor(kib / 1024)} MiB` },
  { flag: "-Pi", plenty: 500_000, say: (files: number) => `room for ${files} files` },
];

/** What is left, if that is little. `scratchDir` is a folder on the disk. */
export async function scarceRoom(scratchDir: string): Promise<string | undefined> {
  const df = findSystemProgram("df");
  if (!df) return undefined;
  for (const { flag, plenty, say } of MEASURES) {
    const launch = { argv: [df, flag, "."], projectRoot: scratchDir, extraPath: [], env: {} };
    const { stdout } = await runProcess(launch, { scratchDir, timeoutMs: 10_000, maxBytes: 8192 });
    const row = /\s(\d+)\s+\d+\s+(\d+)\s+\d+%/.exec(new TextDecoder().decode(stdout));
    const [size, free] = [Number(row?.[1]), Number(row?.[2])];
    if (free < size / 10 && free < plenty) return say(free);
  }
}
