/** Puts real servers through mixed calls and through faults, under a cap on memory. Needs Linux. */
import { parseArgs } from "node:util";
import { messageOf } from "../../src/core/errors.ts";
import { bundled, compiled } from "../bench/builds.ts";
import { Workspace } from "../bench/workspace.ts";
import { fail } from "../build/repo.ts";
import { FAULTS } from "./faults/mod.ts";
import { residentTreeMiB } from "./leftovers.ts";
import { mixedCalls } from "./mixed.ts";
import { shakeReplicas } from "./replicas/mod.ts";
import { type Bed, endure } from "./scene.ts";
import type { Server } from "./server.ts";

/** For a server and all its children together. */
const MEMORY_CAP_MIB = 1024;
const SAMPLE_MS = 50;
const PARTS = ["mixed", ...Object.keys(FAULTS)];
const USAGE = `usage: deno task stress [--calls N] [--runtime deno|node|binary] [--only PART]...
       deno task stress --replicas N [--faults N] [--runtime deno|node|binary]
parts: ${PARTS.join(" ")}`;

interface Flags {
  readonly calls: number;
  /** 0 unless the run is one of replicas. */
  readonly replicas: number;
  readonly faults: number;
  readonly runtime: "deno" | "node" | "binary";
  readonly only: string[];
}

function readFlags(): Flags {
  const options = {
    calls: { type: "string" },
    replicas: { type: "string" },
    faults: { type: "string" },
    runtime: { type: "string", default: "deno" },
    only: { type: "string", multiple: true },
  } as const;
  const count = (text: string | undefined, otherwise: number): number =>
    text === undefined ? otherwise : /^[1-9]\d*$/.test(text) ? Number(text) : fail(USAGE);
  try {
    const { calls, replicas, faults, runtime, only } = parseArgs({ options }).values;
    const stray = replicas ? calls ?? only : faults;
    const valid = stray === undefined && (only ?? []).every((part) => PARTS.includes(part));
    if (valid && (runtime === "deno" || runtime === "node" || runtime === "binary")) {
      return {
        calls: count(calls, 20_000),
        replicas: count(replicas, 0),
        faults: count(faults, 10),
        runtime,
        only: replicas ? ["replicas"] : only ?? PARTS,
      };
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

const { calls, replicas, faults, runtime, only } = readFlags();
const workspace = new Workspace();
const failed: string[] = [];
try {
  const { cli } = await (runtime === "binary" ? compiled(workspace) : bundled(runtime, workspace));
  for (const part of only) {
    const fault = FAULTS[part];
    const work = replicas
      ? shakeReplicas({ workspace, cli }, replicas, faults)
      : underCap({ workspace, cli }, (bed) => fault ? endure(bed, fault) : mixedCalls(bed, calls));
    await work.then(
      (summary) => console.log(`OK: ${fault ? `${part}: ` : ""}${summary}`),
      (error) => {
        failed.push(part);
        console.log(`FAILED: ${part}: ${messageOf(error)}`);
      },
    );
  }
} finally {
  workspace.remove();
}
if (failed.length > 0) fail(`failed on ${runtime}: ${failed.join(" ")}`);
