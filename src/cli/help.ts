import { COMMON_FLAGS } from "./arguments.ts";
import type { Command } from "./command.ts";
import { COMMANDS } from "./commands.ts";

function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

function indented(lines: readonly string[]): string {
  return lines.map((line) => `  ${line}`).join("\n");
}

export function overview(): string {
  return [
    "toolclad lets an AI agent use real tools without writing a shell command.",
    "Usage:\n  toolclad COMMAND [ARGUMENTS]\n  toolclad COMMAND --help\n  toolclad --version",
    `Commands:\n${columns(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]))}`,
    `Examples:\n${
      indented([
        "toolclad init",
        "toolclad add git_log rg_search",
        "toolclad test tools/whois_lookup.clad.toml --arg target=example.com",
        "toolclad run git_log --arg max_count=5",
        "toolclad serve",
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
