/** Measures the builds, each figure against a baseline from the same rounds. Needs Linux. */
import { parseArgs } from "node:util";
import { messageOf } from "../../src/core/errors.ts";
import { fail } from "../build/repo.ts";
import { bundled, compiled, type Startable } from "./builds.ts";
import { type Format, FORMATS } from "./documents.ts";
import { describeMachine, judge, type Result, resultsSection } from "./report.ts";
import type { Figure, Row } from "./row.ts";
import { cold } from "./rows/cold.ts";
import { files } from "./rows/files.ts";
import { fleet, remote } from "./rows/hosts.ts";
import { append, verify } from "./rows/ledger.ts";
import { burst, confined, plan, warm } from "./rows/library.ts";
import { flood, parse, scale } from "./rows/output.ts";
import { crowd, served, sparse } from "./rows/served_output.ts";
import { held } from "./rows/network.ts";
import { pipe } from "./rows/pipe.ts";
import { prune } from "./rows/prune.ts";
import { shared } from "./rows/replicas.ts";
import { mcp, ready, stall } from "./rows/server.ts";
import { search, tokens } from "./rows/tokens.ts";
import { run, Workspace } from "./workspace.ts";

function byFormat<Each>(name: string, row: (format: Format) => Each): Record<string, Each> {
  const formats = Object.keys(FORMATS) as Format[];
  return Object.fromEntries(formats.map((format) => [`${name}-${format}`, row(format)]));
}

const SERVED_OUTPUT = { ...byFormat("crowd", crowd), ...byFormat("served", served), sparse };
/** The rows that need only the command, and so run on the binary too. */
const COMMAND_ROWS = { cold, ...SERVED_OUTPUT };

/** The rows, under the headings of their tables. */
const SECTIONS: Record<string, Record<string, Row>> = {
  "Calls": { cold, warm, plan, burst, mcp, confined, ready, remote, fleet, held, pipe },
  "Beside the official filesystem server": { files },
  "Large output": {
    ...byFormat("parse", parse),
    ...byFormat("scale", scale),
    ...SERVED_OUTPUT,
    ...{ flood, stall },
  },
  "The ledger": { prune, verify, append },
  "Shared state": { shared },
  "Tokens and search": { tokens, search },
};
const ROWS: Record<string, Row> = Object.assign({}, ...Object.values(SECTIONS));
const RUNTIMES = ["deno", "node", "binary"] as const;
const USAGE = `usage: deno task bench [--json] [--only ROW]... [--runtime ${RUNTIMES.join("|")}]...
rows: ${Object.keys(ROWS).join(" ")}`;

function readFlags(): { json?: boolean; only?: string[]; runtime?: string[] } {
  const many = { type: "string", multiple: true } as const;
  try {
    return parseArgs({ options: { json: { type: "boolean" }, only: many, runtime: many } }).values;
  } catch {
    fail(USAGE);
  }
}

/** The names that were asked for, or all. `parse` stands for every `parse-` row. */
function chosen<Name extends string>(names: readonly Name[], asked: string[] | undefined): Name[] {
  const matches = (word: string, name: string): boolean => `${name}-`.startsWith(`${word}-`);
  if (asked?.some((word) => !names.some((name) => matches(word, name)))) fail(USAGE);
  return names.filter((name) => asked?.some((word) => matches(word, name)) ?? true);
}

const flags = readFlags();
const rows = chosen(Object.keys(ROWS), flags.only);
const runtimes = chosen(RUNTIMES, flags.runtime);
const machine = describeMachine();
const workspace = new Workspace();
const versions: Record<string, string> = {};
const results: Result[] = [];
const failures: string[] = [];

async function measure<Subject extends Startable>(
  build: Subject,
  work: Record<string, (build: Subject) => Promise<Figure[]>>,
): Promise<void> {
  const { runtime } = build;
  versions[runtime] = (await run(workspace.project(), [...build.cli, "--version"])).trim();
  for (const row of rows.filter((name) => name in work)) {
    const start = Date.now();
    await work[row]!(build).then(
      (figures) => results.push(...figures.map((figure) => judge(row, runtime, figure))),
      (error) => failures.push(`${row} on ${runtime}: ${messageOf(error)}`),
    );
    const ratios = results.filter((result) => result.row === row && result.runtime === runtime)
      .map(({ ratio }) => ratio.toPrecision(3)).join(", ");
    const seconds = Math.round((Date.now() - start) / 1000);
    console.error(`${row} on ${runtime}, ${seconds} s: ${ratios || failures.at(-1)}`);
  }
}

try {
  for (const runtime of runtimes) {
    if (runtime !== "binary") await measure(await bundled(runtime, workspace), ROWS);
    else if (rows.some((row) => row in COMMAND_ROWS)) {
      await compiled(workspace).then(
        (binary) => measure(binary, COMMAND_ROWS),
        (error) => versions.binary = `not measured: ${messageOf(error)}`,
      );
    }
  }
} finally {
  workspace.remove();
}

if (flags.json) {
  console.log(
    JSON.stringify({ version: 1, machine, builds: versions, results, failures }, null, 2),
  );
} else {
  console.log(resultsSection(results, SECTIONS, machine, versions));
}
if (failures.length > 0) fail(`some rows could not be measured:\n${failures.join("\n")}`);
