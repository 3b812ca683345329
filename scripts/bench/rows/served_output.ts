/** Large output through `serve`. These rows need only the command, so the binary runs them too. */
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Startable } from "../builds.ts";
import { document, type Format, FORMATS } from "../documents.ts";
import { parsingManifest } from "../manifests.ts";
import { watchMemory } from "../memory.ts";
import type { Figure } from "../row.ts";
import { connect } from "../stdio_client.ts";

type ServedRow = (build: Startable) => Promise<Figure[]>;

const FLAGS = ["--job-after", "600", "--max-concurrent", "32"];

interface Served {
  readonly ms: number;
  readonly MiB: number;
  readonly slowestPing: number;
}

/** Makes `calls` calls at once of a new server, and pings it meanwhile. */
async function serve(
  { workspace, cli }: Startable,
  manifest: string,
  calls: number,
  check: (reply: Record<string, unknown>) => void,
): Promise<Served> {
  const project = workspace.project({ "tools/parse.clad.toml": manifest });
  const client = await connect(project, [...cli, "serve", ...FLAGS]);
  const peak = watchMemory(client.pid);
  let [slowestPing, ms] = [0, 0];
  async function ping(): Promise<void> {
    while (ms === 0) {
      const sent = performance.now();
      await client.request("ping");
      slowestPing = Math.max(slowestPing, performance.now() - sent);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
  try {
    const start = performance.now();
    const all = Array.from(
      { length: calls },
      () => client.request("tools/call", { name: "parse" }),
    );
    const answered = Promise.all(all).finally(() => ms = performance.now() - start);
    const [replies] = await Promise.all([answered, ping()]);
    for (const { content } of replies) check(JSON.parse(content![0]!.text));
    return { ms, MiB: peak(), slowestPing };
  } finally {
    peak();
    await client.close();
    Deno.removeSync(project.dir, { recursive: true });
  }
}

function serveDocument(build: Startable, format: Format, mebibytes: number, calls: number) {
  const { file, records } = document(build.workspace, format, mebibytes);
  return serve(build, parsingManifest(file, format), calls, ({ status, error, preview }) => {
    assert.equal(status, "success", error as string);
    assert.ok((preview as { tail: string }).tail.includes(`build ${records - 1}`));
  });
}

export const crowd = (format: Format): ServedRow => async (build) => {
  const { MiB, slowestPing } = await serveDocument(build, format, 8, 32);
  const load = `32 calls at once, each with 8 MiB of ${FORMATS[format]}`;
  return [
    {
      work: `Peak memory of ${load}`,
      baseline: "1 GiB",
      unit: "MiB",
      measured: MiB,
      base: 1024,
      target: 1,
    },
    {
      work: `Slowest ping during ${load}`,
      baseline: "250 ms",
      unit: "ms",
      measured: slowestPing,
      base: 250,
      target: 1,
    },
  ];
};

export const served = (format: Format): ServedRow => async (build) => {
  const small = await serveDocument(build, format, 8, 1);
  const large = await serveDocument(build, format, 80, 1);
  const call = `a served call with 80 MiB of ${FORMATS[format]}`;
  const time: Figure = {
    work: `Time of ${call}`,
    baseline: "with 8 MiB",
    unit: "ms",
    measured: large.ms,
    base: small.ms,
    target: 12,
  };
  if (format !== "csv" && format !== "jsonl") return [time];
  return [time, {
    work: `Peak memory of ${call}`,
    baseline: "its size",
    unit: "MiB",
    measured: large.MiB,
    base: 80,
    target: 6,
  }];
};

const header = (name: string): string => Array.from({ length: 100 }, (_, i) => name + i).join(",");

/** CSV whose rows are far larger as objects than as text. */
export const sparse: ServedRow = async (build) => {
  const cases = [
    [
      "1 MiB of short rows under 100 long names",
      1,
      "a_rather_long_name_for_a_column_number_",
      "1,yes\n".repeat(175_000),
    ],
    [
      "8 calls at once, each with 8 MiB of mostly empty cells",
      8,
      "column_",
      `1,yes${",".repeat(98)}\n`.repeat(80_000),
    ],
  ] as const;
  const figures: Figure[] = [];
  for (const [what, calls, name, rows] of cases) {
    const file = join(build.workspace.dir, "sparse.csv");
    Deno.writeTextFileSync(file, `${header(name)}\n${header("x")}\n${rows}`);
    const manifest = parsingManifest(file, "csv", 8);
    const { MiB } = await serve(build, manifest, calls, ({ status, error }) => {
      if (status !== "success") assert.match(error as string, /larger than the limit/);
    });
    figures.push({
      work: `Peak memory of serving ${what}`,
      baseline: "500 MiB",
      unit: "MiB",
      measured: MiB,
      base: 500,
      target: 1,
    });
  }
  return figures;
};
