/** A long ledger. */
import assert from "node:assert/strict";
import { fillLedger } from "../fill_ledger.ts";
import { callEntries } from "../entries.ts";
import { medians, timed } from "../rounds.ts";
import type { Row } from "../row.ts";
import { type Project, run, type Workspace } from "../workspace.ts";

function withLedger(workspace: Workspace, records: number): Project {
  return workspace.once(`ledger of ${records}`, () => {
    const project = workspace.project();
    fillLedger(project.evidence, callEntries(records));
    return project;
  });
}

export const verify: Row = async ({ workspace, cli }) => {
  function verifying(records: number): () => Promise<number> {
    const project = withLedger(workspace, records);
    return timed(async () => {
      const verdict = JSON.parse(await run(project, [...cli, "evidence", "verify", "--json"]));
      assert.ok(verdict.ok && verdict.records >= records, JSON.stringify(verdict));
    });
  }
  const times = await medians({ rounds: 1 }, { measured: verifying(1e6), base: verifying(1e5) });
  const work = "`evidence verify` of 1,000,000 records";
  return [{ work, baseline: "of 100,000", unit: "ms", target: 12, ...times }];
};

export const append: Row = async ({ workspace, probe }) => {
  function appending(records: number): () => Promise<number> {
    const project = withLedger(workspace, records);
    return async () => (await probe<{ ms: number }>("append", project, project.evidence)).ms;
  }
  const times = await medians({ rounds: 21, warmUp: 1 }, {
    measured: appending(1e6),
    base: appending(10),
  });
  const work = "A process's first append to a ledger of 1,000,000 records";
  return [{ work, baseline: "of 10 records", unit: "ms", target: 1.25, ...times }];
};
