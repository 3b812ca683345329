import { isTable } from "../core/data.ts";
import { decodeText } from "../core/decode_text.ts";
import type { Operation } from "../manifest/contract.ts";
import { platform } from "../platform/mod.ts";
import { Capture } from "../process/capture.ts";
import { type Flag, type Input, usageError } from "./command.ts";
import { pairs } from "./operator.ts";

const MOST_JSON_BYTES = 16 * 1024 * 1024;

export const ARG_FLAGS: Readonly<Record<string, Flag>> = {
  arg: {
    value: "NAME=VALUE",
    multiple: true,
    help: "An argument; repeat it for the items of a list",
  },
  "args-json": {
    value: "JSON",
    help: "The arguments as a JSON object, or - to read it from stdin",
  },
};

async function readStdin(): Promise<string> {
  const capture = new Capture(MOST_JSON_BYTES);
  for await (const chunk of platform.readStdin()) {
    capture.add(chunk);
    if (capture.truncated) {
      throw usageError(`--args-json is over the limit of ${MOST_JSON_BYTES} bytes`);
    }
  }
  return decodeText(capture.bytes(), "standard input", "usage");
}

async function jsonArgs(given: string | undefined): Promise<Record<string, unknown>> {
  if (given === undefined) return {};
  const text = given === "-" ? await readStdin() : given;
  try {
    const parsed: unknown = JSON.parse(text);
    if (isTable(parsed)) return parsed;
  } catch {
    // The parser's message differs between runtimes, and may quote a sensitive value.
  }
  throw usageError('--args-json must be a valid JSON object, such as {"target":"example.com"}');
}

/** The call's arguments. `--arg` wins over `--args-json`; the last wins, except in a list. */
export async function callArgs(
  input: Input,
  operation: Operation,
): Promise<Record<string, unknown>> {
  const given = new Map<string, string[]>();
  for (const [name, value] of pairs(input, "arg", "NAME=VALUE")) {
    given.set(name, [...given.get(name) ?? [], value]);
  }
  const flagged = [...given].map(([name, values]) => {
    const isList = operation.args.get(name)?.definition.list && values.length > 1;
    return [name, isList ? values : values.at(-1)];
  });
  return { ...await jsonArgs(input.text("args-json")), ...Object.fromEntries(flagged) };
}
