/** What must hold once the load has ended. */
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Project, run } from "../../bench/workspace.ts";
import type { Load } from "./load.ts";
import { CALLERS, CALLS_PER_MINUTE, type Tool } from "./tools.ts";

/** A tool reads the clock a little after its call was counted. */
const WINDOW_MS = 58_000;

function lines(file: string): string[] {
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
}

/** Holds the tools' own account in `dir` against the limits, and against what clients were told. */
export function checkRuns(dir: string, load: Load): number {
  const ran = new Map<string, number>();
  for (const [token = "", time] of lines(join(dir, "ran")).map((line) => line.split(" "))) {
    assert.ok(!ran.has(token), `${token} ran twice`);
    assert.ok(!load.refused.has(token), `${token} was refused, and ran`);
    ran.set(token, Number(time));
  }
  for (const { token, status } of load.told.values()) {
    assert.ok(status !== "success" || ran.has(token), `${token} succeeded, and never ran`);
  }
  const crowded = lines(join(dir, "crowded"));
  assert.equal(crowded.length, 0, `a lock or max_concurrent did not hold for ${crowded}`);

  const rated = [...ran].filter(([token]) => token.startsWith("rated-")).map(([, time]) => time)
    .sort((a, b) => a - b);
  for (const [index, time] of rated.slice(CALLS_PER_MINUTE).entries()) {
    const span = time - rated[index]!;
    assert.ok(span >= WINDOW_MS, `${CALLS_PER_MINUTE + 1} limited calls ran within ${span} ms`);
  }

  assert.ok(load.count("rated", "busy") > 0, "the rate was never reached");
  for (const tool of Object.keys(CALLERS) as Tool[]) {
    assert.ok(load.count(tool, "success") > 0, `no call of ${tool} succeeded`);
  }
  return ran.size;
}

/** On a machine that has only the database, each call that a client was told of is there. */
export async function checkCopies(auditor: Project, cli: string[], load: Load): Promise<void> {
  const listing = await run(auditor, [...cli, "evidence", "list", "--json", "--limit", "1000000"]);
  const calls: { scan_id: string; status: string }[] = JSON.parse(listing).calls;
  const statuses = new Map(calls.map(({ scan_id, status }) => [scan_id, status]));
  for (const [scanId, { token, status }] of load.told) {
    assert.equal(statuses.get(scanId), status, `the database has lost ${token} (${scanId})`);
  }
}
