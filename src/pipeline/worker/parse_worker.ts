/** The entry of the worker that parses large output. */
import { toPieces } from "../../output/pieces.ts";
import { compileOutput } from "../../output/reader.ts";
import { createRedactor } from "../../output/redact/redactor.ts";
import { serveJob } from "../../platform/worker.ts";
import type { ParseAnswer, ParseJob } from "./parse_offload.ts";
import { runStages } from "../../output/read.ts";

serveJob(async ({ section, capture, secrets }: ParseJob): Promise<ParseAnswer> => {
  const reader = compileOutput(section, (_path, message) => {
    throw new Error(message);
  });
  const redactor = createRedactor(secrets);
  const reading = await runStages(reader, capture, redactor);
  return { reading: "results" in reading ? toPieces(reading.results) : reading, hit: redactor.hit };
});
