/** `[commands.NAME]`: each is laid over the rest of its manifest, and then compiled as one of its own. */
import type { AnyBackend } from "../backends/backend.ts";
import { BACKEND_KEYS, BACKENDS, type BackendSections, backendsIn } from "../backends/table.ts";
import { type ArgDefinition, ARGS } from "../core/args/keys.ts";
import { isTable, mapValues, own, type Table } from "../core/data.ts";
import { checkName } from "../core/names.ts";
import { programName } from "../core/programs.ts";
import { higherTier } from "../core/risk.ts";
import { COMMAND_KEYS, type CommandSection } from "../core/template/keys.ts";
import { quoted } from "../core/text.ts";
import type { Findings } from "../core/toml/findings.ts";
import { defaultsOf, type KeySpec, OWN } from "../core/toml/key_spec.ts";
import type { KeyPath } from "../core/toml/source.ts";
import { OUTPUT_KEYS, type OutputSection } from "../output/keys.ts";
import { TOOL_KEYS, type ToolSection } from "./tool_keys.ts";

/** The backends that a command may have as a table. A program's keys stand in the command itself. */
const TABLE_BACKENDS = Object.values<AnyBackend>(BACKENDS).filter(({ keys, commands }) =>
  keys && !commands && keys !== COMMAND_KEYS
).map(({ name }) => name);

/** The sections whose keys stand directly in a command's table. */
const FLAT_SECTIONS = ["tool", "command"];

/** What a command cannot have for itself. */
const WHOLE_TOOL = ["name", "version", "dispatch", "mode", "evidence"] as const;

/** What a command that reads another format still takes from `[output]`. */
const ANY_FORMAT = ["max_bytes", "envelope", "encoding", "fail_when", "warn_when"];

/** `[commands.NAME]`. A key that it leaves out is inherited, so none has a default. */
export type CommandEntry =
  & Partial<Omit<ToolSection, typeof WHOLE_TOOL[number]>>
  & CommandSection
  & Omit<BackendSections, "command" | "session" | "browser">
  & { readonly args?: Table<ArgDefinition>; readonly output?: Partial<OutputSection> };

function pick<Value>(table: Table<Value> = {}, wanted: (key: string) => boolean): Table<Value> {
  return Object.fromEntries(Object.entries(table).filter(([key]) => wanted(key)));
}

function withoutDefaults(keys: Table<KeySpec>): Table<KeySpec> {
  return mapValues(keys, (spec) => ({ ...spec, default: undefined }));
}

const OWN_TOOL_KEYS = withoutDefaults(
  pick<KeySpec>(TOOL_KEYS, (key) => !WHOLE_TOOL.some((name) => name === key)),
);

export const COMMANDS_KEY: KeySpec = {
  kind: "map",
  ...OWN,
  help: "Several commands, each of which is the tool TOOL.NAME.",
  values: {
    kind: "table",
    help: "One command. What it leaves out, it inherits.",
    keys: {
      ...OWN_TOOL_KEYS,
      ...COMMAND_KEYS,
      ...pick(BACKEND_KEYS, (name) => TABLE_BACKENDS.includes(name)),
      args: ARGS,
      output: {
        kind: "table",
        keys: withoutDefaults(OUTPUT_KEYS),
        help: "How its output is read.",
      },
    },
  },
};

/** A table's keys over inherited ones. Tables within them, such as `env`, are merged too. */
function overlay(inherited: Table<unknown> = {}, given: Table<unknown>): Table<unknown> {
  const merged = mapValues(given, (value, key) => {
    const under = own(inherited, key);
    return isTable(value) && isTable(under) ? { ...under, ...value } : value;
  });
  return { ...inherited, ...merged };
}

function outputOf(whole: OutputSection | undefined, given: CommandEntry["output"] = {}): object {
  const sameFormat = given.format === undefined || given.format === whole?.format;
  const inherited = pick<unknown>(whole, (key) => sameFormat || ANY_FORMAT.includes(key));
  // A command adds to the signs of failure; it never takes one away.
  const signs = (["fail_when", "warn_when"] as const).filter((key) => given[key] && whole?.[key])
    .map((key) => [key, [...given[key]!, ...whole![key]!]]);
  return { ...defaultsOf(OUTPUT_KEYS), ...inherited, ...given, ...Object.fromEntries(signs) };
}

/** As for a session's commands, the tier and the approval of the tool can only be raised. */
function toolOf(whole: ToolSection, entry: CommandEntry, program: string | undefined): object {
  const riskTier = higherTier(whole.risk_tier, entry.risk_tier ?? whole.risk_tier);
  // Clients and policies trust these hints, so a riskier command must claim them for itself.
  const isRiskier = entry.destructive === true || riskTier !== whole.risk_tier;
  return {
    ...program && { binary: programName(program) },
    ...pick<unknown>(whole, (key) => !isRiskier || !["read_only", "idempotent"].includes(key)),
    ...pick<unknown>(entry, (key) => Object.hasOwn(OWN_TOOL_KEYS, key)),
    ...entry.programs && { programs: { ...whole.programs, ...entry.programs } },
    risk_tier: riskTier,
    human_approval: whole.human_approval || entry.human_approval === true,
  };
}

/** One command as a manifest of its own, and where each key of that was written. */
export interface CommandManifest {
  readonly manifest: Table<unknown>;
  place(path: KeyPath): KeyPath;
}

export function commandManifest(
  whole: BackendSections & {
    tool: ToolSection;
    args: Table<ArgDefinition>;
    output?: OutputSection;
  },
  name: string,
  entry: CommandEntry,
  { error, warn }: Findings,
): CommandManifest {
  const at = ["commands", name];
  checkName("command", name, at, error);
  const given = pick<unknown>(entry, (key) => Object.hasOwn(COMMAND_KEYS, key));
  const forms = ["exec", "template", "executor"];
  const hasForm = forms.some((key) => key in given);
  const command = overlay(
    pick<unknown>(whole.command, (key) => !hasForm || !forms.includes(key)),
    given,
  ) as CommandSection;
  const [table, second] = backendsIn(entry).map(({ name }) => name);
  if (table && (second || Object.keys(given).length > 0)) {
    error(
      [...at, table],
      `command ${quoted(name)} has both [${table}] and ${
        second ? `[${second}]` : "a program's keys"
      }`,
      "keep one of them",
    );
  } else if (!table && !forms.some((key) => key in command)) {
    error(
      at,
      `command ${quoted(name)} has nothing to run`,
      'add exec = ["program", "{arg}"], or an http table',
    );
  }
  if (entry.risk_tier && higherTier(whole.tool.risk_tier, entry.risk_tier) !== entry.risk_tier) {
    const message = `risk_tier has no effect on ${quoted(name)}: a command cannot lower its tool's`;
    warn(
      [...at, "risk_tier"],
      message,
      "lower the tier in [tool], and raise it in the commands that need it",
    );
  }
  const manifest = {
    tool: toolOf(whole.tool, entry, table ? undefined : command.exec?.[0]),
    args: { ...whole.args, ...entry.args },
    ...table
      ? { [table]: overlay(Reflect.get(whole, table), Reflect.get(entry, table)) }
      : { command },
    output: outputOf(whole.output, entry.output),
  };
  const place = (path: KeyPath): KeyPath => {
    const [section = "", ...rest] = path;
    const flat = FLAT_SECTIONS.includes(section);
    const table = flat ? entry : own<unknown>(entry, section);
    const isInherited =
      own(own<unknown>(whole, section) as Table<unknown>, rest[0] ?? "") !== undefined &&
      own(table as Table<unknown>, rest[0]!) === undefined;
    return isInherited ? path : [...at, ...flat ? rest : path];
  };
  return { manifest, place };
}
