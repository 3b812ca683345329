/** Puts real servers through mixed calls and through faults, under a cap on memory. Needs Linux. */
import { parseArgs } from "node:util";
import { messageOf } from "../../src/core/errors.ts";
import { bundled, compiled } from "../bench/builds.ts";
import { Workspace } from "../bench/workspace.ts";
import { fail } from "../build/repo.ts";
import { FAULTS } from "./faults/mod.ts";
import { residentTreeMiB } from "./leftovers.ts";
import { mixedCalls } from "./mixed.ts";
import { type Bed, endure } from "./scene.ts";
import type { Server } from "./server.ts";

/** For a server and all its children together. */
const MEMORY_CAP_MIB = 1024;
const SAMPLE_MS = 50;
const PARTS = ["mixed", ...Object.keys(FAULTS)];
const USAGE = `usage: deno task stress [--calls N] [--runtime deno|node|binary] [--only PART]...
parts: ${PARTS.join(" ")}`;

function readFlags(): { calls: number; runtime: "deno" | "node" | "binary"; only: string[] } {
  const options = {
    calls: { type: "string", default: "20000" },
    runtime: { type: "string", default: "deno" },
    only: { type: "string", multiple: true },
  } as const;
  try {
    const { calls, runtime, only = PARTS } = parseArgs({ options }).values;
    const valid = /^[1-9]\d*$/.test(calls) && only.every((part) => PARTS.includes(part));
    if (valid && (runtime === "deno" || runtime === "node" || runtime === "binary")) {
      return { calls: Number(calls), runtime, only };
    }
  } catch { /* The usage says it all. */ }
  fail(USAGE);
}

/** Kills a server that passes the cap, as a container's limit would. */
async function underCap(bed: Bed, work: (bed: Bed) => Promise<string>): Promise<string> {
  let server: Server | undefined;
  let peak = 0;
  const timer = setInterval(() => {
    if (server) peak = Math.max(peak, residentTreeMiB(server.pid));
    if (peak > MEMORY_CAP_MIB) server?.kill();
  }, SAMPLE_MS);
  const done = work({ ...bed, onStart: (started) => server = started });
  await done.catch(() => {});
  clearInterval(timer);
  if (peak > MEMORY_CAP_MIB) throw new Error(`${peak} MiB is past the cap of ${MEMORY_CAP_MIB}`);
  return `${await done}; peak ${peak} MiB of ${MEMORY_CAP_MIB}`;
}

const { calls, runtime, only } = readFlags();
const workspace = new Workspace();
const failed: string[] = [];
try {
  const { cli } = await (runtime === "binary" ? compiled(workspace) : bundled(runtime, workspace));
  for (const part of only) {
    const fault = FAULTS[part];
    await underCap({ workspace, cli }, (bed) => fault ? endure(bed, fault) : mixedCalls(bed, calls))
      .then((summary) => console.log(`OK: ${fault ? `${part}: ` : ""}${summary}`), (error) => {
        failed.push(part);
        console.log(`FAILED: ${part}: ${messageOf(error)}`);
      });
  }
} finally {
  workspace.remove();
}
if (failed.length > 0) fail(`failed on ${runtime}: ${failed.join(" ")}`);
