/** The work on large output that is done in a worker. Each takes bytes, and writes and answers. */
import { messageOf } from "../../core/errors.ts";
import type { Encoded } from "../../output/decode.ts";
import { plainJsonPieces, textPieces } from "../../output/json_text.ts";
import type { OutputSection } from "../../output/keys.ts";
import type { Capture } from "../../output/parse/mod.ts";
import { runQuery, type Selection } from "../../output/query.ts";
import { type Reading, runStages, searchStream } from "../../output/read.ts";
import { compileOutput, type OutputReader, plainReader } from "../../output/reader.ts";
import { createRedactor } from "../../output/redact/redactor.ts";
import type { Turn } from "../../output/turns.ts";

interface Context {
  readonly bytes: Uint8Array;
  write(data: string | Uint8Array): void;
  readonly turn: Turn;
}

/** What a redactor is made from. */
interface Hidden {
  readonly secrets: readonly string[];
  readonly patterns: readonly string[];
}

type Section = OutputSection | undefined;
type Format = "text" | "json";

function readerOf(section: Section): OutputReader {
  return compileOutput(section, (_path, message) => {
    throw new Error(message);
  });
}

async function writeAll(pieces: Iterable<string>, { write, turn }: Context): Promise<void> {
  for (const piece of pieces) {
    write(piece);
    await turn();
  }
}

/** Whether a value is a few long strings, as an image is, and so is cheap to make objects of. */
function hasFewValues(value: unknown): boolean {
  const seen = [value];
  for (const next of seen) {
    if (typeof next !== "object" || next === null) continue;
    const members = Array.isArray(next) ? next : Object.values(next);
    if (seen.length + members.length > 1000) return false;
    seen.push(...members);
  }
  return true;
}

export const TASKS = {
  /** Writes the results as JSON. */
  async read(
    job: Hidden & { section: Section; plain: boolean; capture: Omit<Capture, "bytes"> },
    context: Context,
  ): Promise<Omit<Reading, "results"> & { hit: boolean; wrote: "nothing" | "few" | "many" }> {
    const { bytes, write, turn } = context;
    const reader = job.plain ? plainReader(readerOf(job.section)) : readerOf(job.section);
    const redactor = createRedactor(job.secrets, job.patterns);
    let [emitted, before] = [false, ""];
    const emit = (records: unknown[]): void => {
      if (!emitted) write('{"parsed_output":[');
      emitted = true;
      if (records.length === 0) return;
      write(before + JSON.stringify(records).slice(1, -1));
      before = ",";
    };
    const capture = { ...job.capture, bytes };
    const { results, ...reading } = await runStages(reader, capture, { redactor, turn, emit });
    if (results) await writeAll(plainJsonPieces(results), context);
    else if (emitted) write("]}");
    const streamed = emitted && !reading.fault ? "many" : "nothing";
    const wrote = results ? hasFewValues(results) ? "few" : "many" : streamed;
    return { ...reading, hit: redactor.hit, wrote };
  },

  /** Answers with the places of the conditions that hold. */
  search(
    job: { section: Section; stream: "stdout" | "stderr"; source: Omit<Encoded, "bytes"> },
    { bytes }: Context,
  ): number[] {
    return searchStream(readerOf(job.section), job.stream, { ...job.source, bytes });
  },

  /** Writes the redacted bytes, if they differ. */
  redact(job: Hidden & { truncated: boolean }, { bytes, write }: Context): { hit: boolean } {
    const redactor = createRedactor(job.secrets, job.patterns);
    const redacted = redactor.bytes(bytes, job.truncated);
    if (redactor.hit) write(redacted);
    return { hit: redactor.hit };
  },

  /** Writes a string that the query selects as it is, and anything else as JSON. */
  async query(
    job: { format: Format; asked: Selection },
    context: Context,
  ): Promise<{ format: Format } | { fault: string }> {
    try {
      const value = runQuery(job.format, context.bytes, job.asked);
      const isText = typeof value === "string";
      await writeAll(isText ? textPieces(value) : plainJsonPieces(value), context);
      return { format: isText ? "text" : "json" };
    } catch (thrown) {
      return { fault: messageOf(thrown) };
    }
  },
};

export type TaskName = keyof typeof TASKS;
export type JobOf<Name extends TaskName> = Parameters<typeof TASKS[Name]>[0];
export type AnswerOf<Name extends TaskName> = Awaited<ReturnType<typeof TASKS[Name]>>;

export async function runTask<Name extends TaskName>(
  name: Name,
  job: JobOf<Name>,
  context: Context,
): Promise<AnswerOf<Name>> {
  return await TASKS[name](job as never, context) as AnswerOf<Name>;
}
