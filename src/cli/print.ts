import type { Envelope } from "../core/envelope.ts";
import { messageOf, type Problem, type ToolCladError } from "../core/errors.ts";
import { formatProblem } from "../core/problems.ts";
import { jsonEscape, visible, visibleLines } from "../core/text.ts";
import { plainJsonPieces } from "../output/json_text.ts";
import { platform } from "../platform/mod.ts";

const COLOURS = { red: 31, green: 32, yellow: 33 } as const;
const UNSAFE_IN_JSON = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

function wantsColour(): boolean {
  try {
    return !platform.env("NO_COLOR") && platform.env("TERM") !== "dumb";
  } catch {
    // Deno may forbid the look, and the error about that must still be printed.
    return false;
  }
}

/** Colours one of our own words, if that stream is a terminal and `NO_COLOR` is not set. */
export function paint(
  colour: keyof typeof COLOURS,
  word: string,
  stream: "stdout" | "stderr" = "stdout",
): string {
  return platform.isTerminal(stream) && wantsColour()
    ? `\x1b[${COLOURS[colour]}m${word}\x1b[0m`
    : word;
}

/** Prints lines on stdout, with any control characters in them shown as escapes. */
export function print(text: string): void {
  platform.writeStdout(`${visibleLines(text)}\n`);
}

/** JSON that a terminal can show safely: `JSON.stringify` alone leaves C1 and direction marks. */
export function terminalJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(UNSAFE_IN_JSON, jsonEscape);
}

export function printJson(value: unknown): void {
  platform.writeStdout(`${terminalJson(value, 2)}\n`);
}

/** Prints how a call that ran has ended. If stdout fails, says so on stderr and returns false. */
export function printOutcome({ scan_id, status }: Envelope, write: () => void): boolean {
  try {
    write();
    return true;
  } catch (thrown) {
    const call = `call ${scan_id} ended as ${status}`;
    printError(`${call}, but its envelope cannot be printed: ${messageOf(thrown)}`);
    return false;
  }
}

export function printEnvelope(envelope: Envelope, indent?: number): boolean {
  return printOutcome(envelope, () => {
    // In pieces, since the text of large results takes several times their own memory.
    let held = "";
    for (const piece of plainJsonPieces(envelope, indent)) {
      if (held) platform.writeStdout(held);
      held = piece.replace(UNSAFE_IN_JSON, jsonEscape);
    }
    platform.writeStdout(`${held}\n`);
  });
}

/** Prints rows in aligned columns. */
export function printTable(rows: readonly (readonly string[])[]): void {
  const cells = rows.map((row) => row.map(visible));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, column) => widths[column] = Math.max(widths[column] ?? 0, cell.length));
  }
  const pad = (cell: string, column: number): string => cell.padEnd(widths[column]!);
  platform.writeStdout(cells.map((row) => `${row.map(pad).join("  ").trimEnd()}\n`).join(""));
}

export function warn(warning: string | Problem): void {
  const text = typeof warning === "string" ? warning : formatProblem(warning);
  platform.writeStderr(`${paint("yellow", "warning:", "stderr")} ${visibleLines(text)}\n`);
}

export function printError(message: string): void {
  platform.writeStderr(`${paint("red", "Error:", "stderr")} ${visibleLines(message)}\n`);
}

/** A refusal as `--json` gives it. */
export function errorJson({ code, message, problems }: ToolCladError): object {
  return { code, message, ...problems.length > 0 && { problems } };
}
