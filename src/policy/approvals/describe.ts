import type { DryRun } from "../../core/envelope.ts";
import { escapeCharacter, visible } from "../../core/text.ts";
import { describeConfinement } from "../../process/sandbox/confinement.ts";

// What `visible` lets through, but draws as a blank or as nothing in particular.
const BLANKS = /(?! )[\p{Zs}\p{Co}\p{Cn}\u2800\ufffc\u{1d159}]/gu;
const LABEL_WIDTH = 13;

/** Text on one line. No two texts come out alike, so an escape cannot be typed in by a caller. */
function exact(text: string): string {
  return visible(text.replace(/\\(?=u?\{)/g, escapeCharacter))
    .replace(BLANKS, escapeCharacter)
    // Enough spaces would wrap, and what follows them would pass for a line of its own.
    .replace(/ {17,}| +$/g, (spaces) => `\\{${spaces.length} space${spaces[1] ? "s" : ""}}`);
}

function field(label: string, value: string | undefined): string[] {
  return value === undefined ? [] : [`${label}:`.padEnd(LABEL_WIDTH) + exact(value)];
}

/** Text of any number of lines, each behind a bar so that none can pass for a field. */
function passage(label: string, text: string | undefined): string[] {
  if (text === undefined) return [];
  return [`${label}:`, ...text.split("\n").map((line) => `  | ${exact(line)}`.trimEnd())];
}

/** A script is shown line by line, since nobody can read it as one. */
function command(text: string): string[] {
  return (text.includes("\n") ? passage : field)("Command", text);
}

function table(label: string, entries: Readonly<Record<string, unknown>> = {}): string[] {
  const rows = Object.entries(entries)
    .map(([name, value]) => `  ${exact(name)} = ${exact(JSON.stringify(value))}`);
  return rows.length === 0 ? [] : [`${label}:`, ...rows];
}

/** Every host, and whatever would be different there. */
function hostLines({ hosts = {}, ...first }: DryRun): string[] {
  const differs = (here: unknown, there: unknown): boolean =>
    JSON.stringify(here) !== JSON.stringify(there);
  return Object.entries(hosts).flatMap(([name, host]) => [
    ...field("Host", `${name} (${host.destination})${host.sudo ? ", as root through sudo" : ""}`),
    ...[
      ...field("Fails", host.error),
      ...host.command && differs(first.command, host.command) ? command(host.command) : [],
      ...differs(first.cwd, host.cwd) ? field("Folder", host.cwd) : [],
      ...differs(first.env, host.env) ? table("Environment", host.env) : [],
      ...differs(first.resolvedArgs, host.resolvedArgs)
        ? table("Arguments", host.resolvedArgs)
        : [],
    ].map((line) => `  ${line}`),
  ]);
}

/** What an approver sees: all of what would run, with nothing cut and nothing able to hide. */
export function describePlan(preview: DryRun): string {
  return [
    ...field("Caller", preview.principal),
    ...field("Tool", preview.tool),
    ...field("Risk tier", preview.risk_tier),
    ...field("Reason", preview.authorization.reason),
    ...(preview.http_url === undefined
      ? command(preview.command)
      : field("Request", `${preview.http_method} ${preview.http_url}`)),
    ...table("Headers", preview.http_headers),
    ...passage("Body", preview.http_body),
    ...passage("Stdin", preview.stdin),
    ...field("Folder", preview.cwd),
    ...table("Environment", preview.env),
    ...field("MCP server", preview.mcp_server),
    ...field("MCP tool", preview.mcp_tool),
    ...table("Sent as", preview.mapped_args),
    ...table("Arguments", preview.resolvedArgs),
    ...hostLines(preview),
    ...field(
      "Confinement",
      preview.hosts
        ? "none; the account on each host is the boundary"
        : describeConfinement(preview.confinement),
    ),
    ...field("Timeout", `${preview.timeout_seconds}s`),
  ].join("\n");
}
