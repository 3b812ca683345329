import { join } from "node:path";
import { quoteArgv } from "../../../src/core/template/quote.ts";
import { stringifyToml } from "../../../src/core/toml/library.ts";
import type { OneCall } from "../probes/one_call.ts";
import type { Row } from "../row.ts";

const LINE = `192.0.2.7 GET /api/items/12345 500 ${"x".repeat(64)}\n`;

export const pipe: Row = async ({ workspace, probe }) => {
  const project = workspace.project();
  const write = (megabytes: number): { file: string; line: string } => {
    const [log, file] = ["log", "clad.toml"].map((end) => join(project.dir, `${megabytes}.${end}`));
    Deno.writeTextFileSync(log!, LINE.repeat(megabytes * 1e6 / LINE.length));
    const [exec, ...rest] = [["cat", log!], ["grep", "-F", " 500 "], ["wc", "-l"]];
    const command = { exec, pipe: rest.map((exec) => ({ exec })) };
    Deno.writeTextFileSync(
      file!,
      stringifyToml({ tool: { name: "pipe", binary: "cat" }, command, output: {} }),
    );
    return { file: file!, line: [exec!, ...rest].map(quoteArgv).join(" | ") };
  };
  const [small, large] = [write(10), write(100)];
  const times = await probe<Record<"toolclad" | "bare", number>>(
    "pipe",
    project,
    large.file,
    large.line,
  );
  const peak = async (file: string): Promise<number> =>
    (await probe<OneCall>("one_call", project, file)).MiB;
  const work = "pipe of three stages over 100 MB";
  return [
    {
      work: `A ${work}`,
      baseline: "the shell's",
      unit: "ms",
      target: 1.2,
      measured: times.toolclad,
      base: times.bare,
    },
    {
      work: `Peak memory of a ${work}`,
      baseline: "over 10 MB",
      unit: "MiB",
      target: 1.1,
      measured: await peak(large.file),
      base: await peak(small.file),
    },
  ];
};
