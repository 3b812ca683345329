import { COMMON_FLAGS } from "./arguments.ts";
import type { Command } from "./command.ts";
import { COMMANDS, JOBS } from "./commands.ts";

function columns(
  rows: readonly (readonly [string, string])[],
  aligned = rows.map(([left]) => left),
): string {
  const width = Math.max(...aligned.map((left) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

function indented(lines: readonly string[]): string {
  return lines.map((line) => `  ${line}`).join("\n");
}

export function overview(): string {
  return [
    "toolclad lets an AI agent use real tools without writing a shell command.",
    "Usage:\n  toolclad COMMAND [ARGUMENTS]\n  toolclad COMMAND --help\n  toolclad --version",
    ...Object.entries(JOBS).map(([job, entries]) => {
      const rows = Object.entries(entries).map(([name, { summary }]) => [name, summary] as const);
      return `${job}:\n${columns(rows, Object.keys(COMMANDS))}`;
    }),
    `To start, in an empty folder:\n${
      indented([
        "toolclad init",
        "toolclad add list_files",
        "toolclad run list_files --replies compact",
        "toolclad serve --print-config claude",
      ])
    }`,
    "Exit codes: 0 success; 1 refused, nothing ran; 2 wrong usage; 3 the tool ran and failed.",
  ].join("\n\n");
}

export function commandHelp({ usage, description, flags, examples }: Command): string {
  const rows = Object.entries({ ...flags, ...COMMON_FLAGS })
    .map(([name, { value, help }]) => [`--${name}${value ? ` ${value}` : ""}`, help] as const);
  return [
    description,
    `Usage:\n${indented(usage.map((line) => `toolclad ${line}`))}`,
    `Flags:\n${columns(rows)}`,
    `Examples:\n${indented(examples)}`,
  ].join("\n\n");
}
