/** Pruning a long ledger whose calls each have a stored output. */
import assert from "node:assert/strict";
import { join } from "node:path";
import type { CallEntry } from "../../../src/evidence/entries.ts";
import { platform } from "../../../src/platform/mod.ts";
import { callEntries } from "../entries.ts";
import { fillLedger } from "../fill_ledger.ts";
import { timed } from "../rounds.ts";
import type { Row } from "../row.ts";
import { run } from "../workspace.ts";

const RECORDS = 100_000;
const OUTPUT = "hello\n";

function* withOutputs(root: string): Generator<CallEntry> {
  const output_hash = `sha256:${platform.sha256(OUTPUT)}`;
  for (const entry of callEntries(RECORDS)) {
    const output_path = `${entry.scan_id}-echo/scan.txt`;
    if (entry.kind !== "result") yield entry;
    else {
      Deno.mkdirSync(join(root, output_path, ".."));
      Deno.writeTextFileSync(join(root, output_path), OUTPUT);
      yield { ...entry, output_hash, output_path };
    }
  }
}

/** One round, since a prune cannot be repeated. */
export const prune: Row = async ({ workspace, cli }) => {
  const project = workspace.project();
  fillLedger(project.evidence, withOutputs(project.evidence));
  const evidence = async (...words: string[]) =>
    JSON.parse(await run(project, [...cli, "evidence", ...words, "--json"]));
  const base = await timed(async () => {
    assert.equal((await evidence("export", "bundle")).outputs, RECORDS / 2);
  })();
  const measured = await timed(async () => {
    assert.equal((await evidence("prune", "--older-than", "0s")).pruned.calls, RECORDS / 2);
  })();
  const work = "`evidence prune` of 100,000 records";
  return [{ work, baseline: "`evidence export` of them", unit: "ms", target: 1, measured, base }];
};
