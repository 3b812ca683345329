import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { CallEntry } from "../../src/evidence/entries.ts";
import { ledgerDir } from "../../src/evidence/segments.ts";
import { type Project, run } from "../bench/workspace.ts";

/** What a client was told about a call that ran. */
export interface Told {
  readonly token: string;
  readonly status: string;
  readonly output_hash: string;
}

function readEntries(root: string): CallEntry[] {
  return readdirSync(ledgerDir(root)).filter((name) => name.endsWith(".jsonl")).sort()
    .flatMap((name) => readFileSync(join(ledgerDir(root), name), "utf8").trimEnd().split("\n"))
    .map((line) => JSON.parse(line));
}

/** The ledger verifies, ends each call that it begins, and agrees with the clients. Gives its size. */
export async function checkLedger(
  project: Project,
  cli: string[],
  told: ReadonlyMap<string, Told>,
): Promise<number> {
  const { records } = JSON.parse(await run(project, [...cli, "evidence", "verify", "--json"]));
  const begun = new Map<string, unknown>();
  const recorded = new Map<string, object>();
  for (const entry of readEntries(project.evidence)) {
    if (entry.kind === "intent") begun.set(entry.scan_id, entry.args.token);
    if (entry.kind === "result") {
      const { scan_id, status, output_hash } = entry;
      recorded.set(scan_id, { token: begun.get(scan_id), status, output_hash });
    }
    if (entry.kind === "result" || entry.kind === "refusal") begun.delete(entry.scan_id);
  }
  assert.equal(begun.size, 0, `the ledger has no end for ${[...begun.values()].slice(0, 20)}`);
  for (const [scanId, facts] of told) assert.deepEqual(recorded.get(scanId), facts);
  return records;
}
