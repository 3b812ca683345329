/** Sends many mixed calls through a real server, and fails if any trace of them stays. Needs Linux. */
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { messageOf } from "../../src/core/errors.ts";
import { workingBubblewrap } from "../../src/process/sandbox/bubblewrap.ts";
import { bundled } from "../bench/builds.ts";
import { Workspace } from "../bench/workspace.ts";
import { fail } from "../build/repo.ts";
import { checkLedger } from "./ledger.ts";
import { awaitClean, descriptors, residentMiB } from "./leftovers.ts";
import { startServer } from "./server.ts";
import { FILES } from "./tools.ts";
import { Traffic } from "./traffic.ts";

const USAGE = "usage: deno task stress [--calls N] [--runtime deno|node]";
const TIME_LIMIT_MS = 20 * 60_000;
const CALLS_A_PHASE = 2000;
/** With fewer phases than this, the heap is still finding its size. */
const PHASES_TO_JUDGE_MEMORY = 6;
const MOST_GROWTH = 1.15;

function readFlags(): { calls: number; runtime: "deno" | "node" } {
  const options = {
    calls: { type: "string", default: "20000" },
    runtime: { type: "string", default: "deno" },
  } as const;
  try {
    const { calls, runtime } = parseArgs({ options }).values;
    if (/^[1-9]\d*$/.test(calls) && (runtime === "deno" || runtime === "node")) {
      return { calls: Number(calls), runtime };
    }
  } catch { /* The usage says it all. */ }
  fail(USAGE);
}

/** Collections come and go, so the lower of the last two readings meets the first half's peak. */
function judgeMemory(readings: number[]): string {
  if (readings.length < PHASES_TO_JUDGE_MEMORY) return "too few calls to judge memory";
  const before = Math.max(...readings.slice(0, readings.length / 2));
  const after = Math.min(...readings.slice(-2));
  assert.ok(after <= before * MOST_GROWTH, `memory grew from ${before} to ${after} MiB`);
  return "flat memory";
}

async function stress(workspace: Workspace, calls: number, cli: string[]): Promise<string> {
  const project = workspace.project(FILES);
  const without = await workingBubblewrap().then(() => [], () => ["confined"]);
  if (without.length > 0) console.log("bubblewrap does not work here, so no call is confined");
  const traffic = new Traffic(project, without, Date.now() + TIME_LIMIT_MS);
  const server = await startServer(project, cli, () => traffic.noteReload());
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
  const records = await checkLedger(project, cli, traffic.told);
  return `OK: ${traffic.sent} calls, ${traffic.reloads} reloads, ${records} ledger records, ` +
    `nothing left behind, ${judgeMemory(memory)}`;
}

const { calls, runtime } = readFlags();
const workspace = new Workspace();
await bundled(runtime, workspace)
  .then(({ cli }) => stress(workspace, calls, cli))
  .finally(() => workspace.remove())
  .then(console.log, (error) => fail(messageOf(error)));
