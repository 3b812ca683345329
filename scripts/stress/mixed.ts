/** Sends many mixed calls through a real server, and fails if any trace of them stays. */
import assert from "node:assert/strict";
import { workingBubblewrap } from "../../src/process/sandbox/bubblewrap.ts";
import { checkLedger } from "./ledger.ts";
import { awaitClean, descriptors, residentMiB } from "./leftovers.ts";
import type { Bed } from "./scene.ts";
import { startServer } from "./server.ts";
import { FILES } from "./tools.ts";
import { Traffic } from "./traffic.ts";

const TIME_LIMIT_MS = 20 * 60_000;
const CALLS_A_PHASE = 2000;
/** With fewer phases than this, the heap is still finding its size. */
const PHASES_TO_JUDGE_MEMORY = 6;
const MOST_GROWTH = 1.15;

/** Collections come and go, so the lower of the last two readings meets the first half's peak. */
function judgeMemory(readings: number[]): string {
  if (readings.length < PHASES_TO_JUDGE_MEMORY) return "too few calls to judge memory";
  const before = Math.max(...readings.slice(0, readings.length / 2));
  const after = Math.min(...readings.slice(-2));
  assert.ok(after <= before * MOST_GROWTH, `memory grew from ${before} to ${after} MiB`);
  return "flat memory";
}

export async function mixedCalls(bed: Bed, calls: number): Promise<string> {
  const project = bed.workspace.project(FILES);
  const without = await workingBubblewrap().then(() => [], () => ["confined"]);
  if (without.length > 0) console.log("bubblewrap does not work here, so no call is confined");
  const traffic = new Traffic(project, without, Date.now() + TIME_LIMIT_MS);
  const server = await startServer(project, bed.cli, {
    flags: ["--no-auth", "--watch"],
    onReload: () => traffic.noteReload(),
  });
  bed.onStart?.(server);
  const memory: number[] = [];
  let stopped: boolean;
  try {
    // The runtime opens a few descriptors for good on first use, so the first phase sets the bar.
    let mostOpen = Infinity;
    for (let left = Math.max(2, Math.ceil(calls / CALLS_A_PHASE)); left > 0; left--) {
      await traffic.send(server.url, Math.ceil((calls - traffic.sent) / left));
      await awaitClean(server.pid, project, mostOpen);
      const open = descriptors(server.pid).length;
      if (mostOpen === Infinity) mostOpen = open;
      memory.push(residentMiB(server.pid));
      console.log(`${traffic.sent} calls: ${memory.at(-1)} MiB, ${open} descriptors`);
    }
  } finally {
    stopped = await server.stop();
    for (const line of server.complaints.slice(0, 20)) console.error(`server: ${line}`);
  }
  assert.ok(stopped, "the server did not end in good order on SIGTERM");
  assert.equal(server.complaints.length, 0, "the server logged faults of its own");
  assert.ok(traffic.reloads > 0, "the server never reloaded");
  const records = await checkLedger(project, bed.cli, traffic.told);
  return `${traffic.sent} calls, ${traffic.reloads} reloads, ${records} ledger records, ` +
    `nothing left behind, ${judgeMemory(memory)}`;
}
