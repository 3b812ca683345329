import assert from "node:assert/strict";
import { compileOutput } from "../../src/output/reader.ts";
import { createRedactor } from "../../src/output/redact/redactor.ts";
import { parseOutput } from "../../src/pipeline/parse.ts";

export const utf8 = (text: string) => new TextEncoder().encode(text);
export const utf16le = (text: string) => new Uint8Array(Buffer.from(text, "utf16le"));
export const latin1 = (text: string) => new Uint8Array(Buffer.from(text, "latin1"));

export function frozen(value) {
  if (typeof value === "object" && value !== null) Object.values(value).forEach(frozen);
  return Object.freeze(value);
}

/** The reader of an `[output]` section, and the faults that were reported, by key. */
export function compile(section) {
  const faults = {};
  const whole = frozen({ format: "text", schema: { type: "object" }, ...section });
  const reader = compileOutput(whole, (path, message) => faults[path.join(".")] = message);
  return { reader, faults };
}

/** Parses output as a call would. `section` is a format's name, or an `[output]` section. */
export function read(section, output: string | Uint8Array, options = {}) {
  const { reader, faults } = compile(typeof section === "string" ? { format: section } : section);
  assert.deepEqual(faults, {});
  const bytes = typeof output === "string" ? utf8(output) : output;
  return parseOutput(reader, bytes, { truncated: false, redactor: createRedactor([]), ...options });
}

export async function results(section, output, options = {}) {
  const parsed = await read(section, output, options);
  assert.equal(parsed.status, "success", parsed.error);
  return parsed.results;
}

export async function rows(section, output, options = {}) {
  return (await results(section, output, options)).parsed_output;
}

export async function assertUnreadable(section, output, why: RegExp, options = {}) {
  const parsed = await read(section, output, options);
  assert.equal(parsed.status, "error", JSON.stringify(parsed.results).slice(0, 300));
  assert.deepEqual(Object.keys(parsed.results), ["parse_error", "raw_output"]);
  assert.match(parsed.results.parse_error, why);
}
