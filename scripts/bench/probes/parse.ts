/** toolclad's whole path from bytes to `results`, against its parsing library used plainly. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { XMLParser } from "fast-xml-parser";
import { inferSchema, initParser } from "udsv";
import { compileOutput } from "../../../src/output/reader.ts";
import { createRedactor } from "../../../src/output/redact/redactor.ts";
import { parseOutput } from "../../../src/pipeline/parse.ts";
import type { Format } from "../documents.ts";
import { medians, timed } from "../rounds.ts";
import { countRecords } from "./records.ts";
import { probe } from "./support.ts";

const ALONE: Record<Format, (text: string) => unknown> = {
  xml: (text) => new XMLParser({ ignoreAttributes: false, parseTagValue: false }).parse(text),
  csv: (text) => initParser(inferSchema(text)).stringObjs(text),
  json: (text) => JSON.parse(text),
  jsonl: (text) => text.trimEnd().split("\n").map((line) => JSON.parse(line)),
};

probe((_, [name, file, records]) => {
  const format = name as Format;
  const bytes = new Uint8Array(readFileSync(file!));
  const reader = compileOutput(undefined, () => {});
  const check = (parsed: unknown): void => assert.equal(countRecords(parsed), Number(records));
  return medians({ rounds: format.startsWith("json") ? 11 : 3, warmUp: 1 }, {
    toolclad: timed(async () => {
      const options = { format, truncated: false, redactor: createRedactor([]) };
      check((await parseOutput(reader, bytes, options)).results);
    }),
    bare: timed(() => check(ALONE[format](new TextDecoder().decode(bytes)))),
  });
});
