import type { OutputSection } from "../../output/keys.ts";
import { addPiece } from "../../output/pieces.ts";
import { type Capture, type Reading, runStages } from "../../output/read.ts";
import type { OutputReader } from "../../output/reader.ts";
import type { Redactor } from "../../output/redact/redactor.ts";
import { runJob } from "../../platform/worker.ts";
import { PARSE_WORKER_URL } from "./parse_worker_url.ts";

/** What the worker is sent. */
export interface ParseJob {
  readonly section: OutputSection | undefined;
  readonly capture: Capture;
  readonly secrets: readonly string[];
}

/** What it sends back: the results in pieces, or the fault. */
export interface ParseAnswer {
  readonly reading: string[] | Reading;
  readonly hit: boolean;
}

/** Each worker holds a whole parsed tree, so this bounds memory as well as threads. */
const MOST_WORKERS = 4;
const LONGEST_PAUSE_MS = 10;

let running = 0;
const waiting: (() => void)[] = [];

async function inTurn<T>(work: () => Promise<T>): Promise<T> {
  if (running < MOST_WORKERS) running++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}

async function assemble(pieces: readonly string[]): Promise<Reading> {
  const results = {};
  let pauseStart = performance.now();
  for (const piece of pieces) {
    addPiece(results, piece);
    if (performance.now() - pauseStart < LONGEST_PAUSE_MS) continue;
    await new Promise((resolve) => setTimeout(resolve, 0));
    pauseStart = performance.now();
  }
  return { results };
}

/** Does what `runStages` does, while the event loop goes on serving other calls. */
export async function runStagesInWorker(
  reader: OutputReader,
  capture: Capture,
  redactor: Redactor,
): Promise<Reading> {
  const job: ParseJob = { section: reader.section, capture, secrets: redactor.secrets };
  const outcome = await inTurn(() => runJob<ParseAnswer>(PARSE_WORKER_URL, job));
  if (outcome.ended !== "answered") {
    // A program that bundles the library may have left the worker's file behind.
    if (outcome.ended === "unavailable") return runStages(reader, capture, redactor);
    const message = redactor.text(`the parser stopped before it finished: ${outcome.reason}`);
    return { fault: "parse_error", message };
  }
  const { reading, hit } = outcome.answer;
  if (hit) redactor.noteHit();
  return Array.isArray(reading) ? assemble(reading) : reading;
}
