/** Output that is read in parts gives what it would give whole. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { EncodedJson } from "../../src/output/encoded.ts";
import { plainJsonPieces } from "../../src/output/json_text.ts";
import { readCarefully, rowBatches } from "../../src/output/parse/csv_rows.ts";
import { parseExactly } from "../../src/output/parse/json.ts";
import { parseInPieces } from "../../src/output/parse/json_large.ts";
import { runStages } from "../../src/output/read.ts";
import { createRedactor } from "../../src/output/redact/redactor.ts";
import { noTurns } from "../../src/output/turns.ts";
import { redactStream } from "../../src/pipeline/parse.ts";
import { compile, read, utf8 } from "./support.ts";

const QUIET = { truncated: false, warn() {}, spend() {}, turn: noTurns };

async function outcomeOf(work) {
  try {
    return JSON.stringify(await work());
  } catch {
    return "refused";
  }
}

Deno.test("CSV gives the careful parser's rows, however it is chunked", () => {
  const cell = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom("", "a", "é b", '""', '"a,\n""b"', '"\r\n"', '""""') },
    { weight: 1, arbitrary: fc.string({ unit: fc.constantFrom(...'a ",\t\r\n\ufeff\xa0') }) },
  );
  const table = fc.array(fc.array(cell, { minLength: 3, maxLength: 3 }), {
    size: "medium",
    maxLength: 12,
  });
  const styles = [
    fc.constantFrom(",", "\t", "|", " "),
    fc.constantFrom("\n", "\r\n"),
    fc.boolean(),
  ];
  return fc.assert(
    fc.asyncProperty(table, ...styles, fc.nat(3), async (rows, delimiter, end, quotes, every) => {
      const text = rows.map((cells) => cells.join(delimiter) + end).join("");
      const chunks = text.match(new RegExp(`(?:[^\\n]*\\n){1,${every + 1}}`, "g")) ?? [];
      const dialect = { delimiter, quotes };
      const whole = await outcomeOf(() => {
        const [all, rest] = readCarefully(text, dialect, 0);
        assert.equal(rest, "");
        return all;
      });
      assert.equal(await outcomeOf(() => [...rowBatches(chunks, dialect, QUIET)].flat()), whole);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

Deno.test("JSON in pieces is accepted, refused and valued as it is whole", () => {
  const edit = fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom("", ...',:"[]{}\\ 1'));
  const odd = '{"a":1,"__proto__":[9007199254740993],"a":{"b":[],"b":"]\\\\"},"a_2":{}}';
  return fc.assert(
    fc.asyncProperty(fc.json(), fc.option(edit), fc.nat(40), async (json, change, length) => {
      let text = ` [ ${json},\n${odd} , ${json}${
        ',{"long_name":[1,{"long_name":2}]}'.repeat(length % 9)
      }] `;
      if (change) {
        const at = change[0] % text.length;
        text = text.slice(0, at) + change[2] + text.slice(at + change[1]);
      }
      const whole = await outcomeOf(() => parseExactly(text, QUIET));
      assert.equal(await outcomeOf(() => parseInPieces(text, QUIET, 3 * length + 1)), whole);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

Deno.test("a value written in pieces is its JSON, indented or not", () => {
  const rows = Array.from({ length: 9000 }, (_, n) => ({ n, list: [n, {}], gone: undefined }));
  const value = { a: [], nested: [1, { rows }, rows, "😀\n".repeat(30_000), 2], none: undefined };
  for (const indent of [0, 2]) {
    const pieces = [...plainJsonPieces(value, indent)];
    assert.equal(pieces.join(""), JSON.stringify(value, null, indent));
    assert.ok(pieces.every((piece) => piece.length < 300_000));
  }
});

Deno.test("every format counts its result while it is built", async () => {
  const outputs = {
    json: `[${"{},".repeat(999)}{}]`,
    jsonl: "{}\n".repeat(1000),
    csv: `a,b\n${",\n".repeat(1000)}`,
    xml: `<r>${"<a/>".repeat(1000)}</r>`,
  };
  for (const [format, text] of Object.entries(outputs)) {
    const faultAt = async (limit) => {
      const work = { redactor: createRedactor([]), turn: noTurns };
      const reader = { ...compile({ format }).reader, limit };
      return (await runStages(reader, { bytes: utf8(text), format }, work)).fault?.kind;
    };
    assert.deepEqual([await faultAt(20_000), await faultAt(99_000)], ["too_large", undefined]);
  }
});

const COUNT = 60_000;
const CSV = `n,note\n${Array.from({ length: COUNT }, (_, n) => `${n},"a\n${n}"\n`).join("")}`;
const listOf = (items, more = {}) => ({ properties: { parsed_output: { items, ...more } } });

Deno.test("records that stream through a worker are selected, typed and checked", async () => {
  const select = "parsed_output[?n != '0'].{n: n}";
  const schema = listOf({ properties: { n: { type: "integer" } } });
  const { results } = await read({ format: "csv", select, schema }, CSV, { keepEncoded: true });
  assert.ok(results instanceof EncodedJson);
  const parsed_output = Array.from({ length: COUNT - 1 }, (_, n) => ({ n: n + 1 }));
  assert.deepEqual(results.toJSON(), { parsed_output });

  const bad = await read({ format: "csv", select, schema }, `${CSV}x,y\n`, { keepEncoded: true });
  assert.equal(bad.error, `/parsed_output/${COUNT - 1}/n: expected integer, got string`);
  assert.equal(bad.results.raw_output.length, CSV.length + 4);
});

Deno.test("a rule about the whole list sees the whole list", async () => {
  const last = await read({ format: "csv", select: "parsed_output[-1:].n" }, CSV);
  assert.deepEqual(last.results, { parsed_output: [`${COUNT - 1}`] });
  const enough = await read({ format: "csv", schema: listOf({}, { minItems: COUNT }) }, CSV);
  assert.equal(enough.results.parsed_output.length, COUNT);
});

Deno.test("a large stream is redacted by a worker, patterns included", async () => {
  const redactor = createRedactor(["hunter2"], ["AKIA[A-Z]{4}"]);
  const padding = "\n".repeat(100_000);
  const bytes = await redactStream(redactor, utf8(`hunter2${padding}AKIAABCD`), false);
  assert.deepEqual(bytes, utf8(`[redacted]${padding}[redacted]`));
  assert.ok(redactor.hit);
});

Deno.test("cancelling a call ends its parse", async () => {
  const options = { signal: AbortSignal.abort() };
  const { status, error } = await read({ format: "csv", select: "a" }, CSV, options);
  assert.deepEqual([status, error], ["error", "parsing did not finish: the call was cancelled"]);
});
