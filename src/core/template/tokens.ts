/** Compiles the tokens of an argv: placeholders, mappings and conditionals. */
import type { DeclaredArg } from "../args/spec.ts";
import { isNetworkType } from "../args/types.ts";
import { own } from "../data.ts";
import { ToolCladError } from "../errors.ts";
import { quoted, suggestion } from "../text.ts";
import type { KeyPath, Report } from "../toml/source.ts";
import { type Condition, parseCondition } from "./condition.ts";
import type { CommandSection } from "./keys.ts";
import {
  fill,
  lonePlaceholder,
  type Parts,
  placeholderNames,
  secretName,
  splitPlaceholders,
} from "./placeholders.ts";
import { tokenizeTemplate } from "./tokenize.ts";

/** What the runtime itself fills in. */
export const BUILT_INS: readonly string[] = ["_scan_id", "_output_file", "_evidence_dir"];

/** What a single-value placeholder stands for. */
export type Slot =
  | { readonly kind: "arg" | "address" | "relative"; readonly arg: DeclaredArg }
  | { readonly kind: "root"; readonly root: string }
  | { readonly kind: "default" | "built-in" };

export type Token =
  | { readonly kind: "literal"; readonly text: string }
  /** One argv entry, or with `repeats` one for each item of that list. */
  | { readonly kind: "text"; readonly parts: Parts; readonly repeats: boolean }
  | {
    readonly kind: "mapping";
    readonly arg: string;
    readonly flags: ReadonlyMap<string, string[]>;
  }
  | {
    readonly kind: "conditional";
    readonly name: string;
    readonly when: Condition;
    readonly tokens: readonly Token[];
  };

/** The names that tokens may use, and what has been used so far. */
export interface Vocabulary {
  readonly args: ReadonlyMap<string, DeclaredArg>;
  readonly section: CommandSection;
  readonly builtIns: readonly string[];
  /** Mappings and conditionals by placeholder name. */
  readonly splices: Map<string, Token>;
  readonly slots: Map<string, Slot>;
  readonly report: Report;
}

/** Tokenises a command line of the manifest, or reports why it cannot be. */
export function tokensOf(line: string, at: KeyPath, report: Report): string[] | undefined {
  try {
    return tokenizeTemplate(line);
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError)) throw thrown;
    report(at, `${thrown.message} in ${at.join(".")}`, thrown.problems[0]?.help);
    return undefined;
  }
}

function slotFor(name: string, { args, section, builtIns }: Vocabulary): Slot | undefined {
  const arg = args.get(name);
  if (arg) return { kind: "arg", arg };
  if (builtIns.includes(name)) return { kind: "built-in" };
  if (name.startsWith("_root:")) return { kind: "root", root: name.slice("_root:".length) };
  if (own(section.defaults, name) !== undefined) return { kind: "default" };
  const path = args.get(/^_(\w+)_relative$/.exec(name)?.[1] ?? "");
  if (path?.definition.root !== undefined) return { kind: "relative", arg: path };
  const target = args.get(/^_(\w+)_ip$/.exec(name)?.[1] ?? "");
  return target && isNetworkType(target.type) ? { kind: "address", arg: target } : undefined;
}

function declareSlot(name: string, at: KeyPath, names: Vocabulary): Slot | undefined {
  const { args, section, builtIns, splices, report } = names;
  const slot = slotFor(name, names);
  if (splices.has(name)) {
    report(
      at,
      `'{${name}}' expands to multiple tokens and must be a whole token`,
      "make it an item of its own",
    );
  } else if (secretName(name) !== undefined) {
    report(
      at,
      `'{${name}}' would put a secret in the process list`,
      "pass it in the env table instead",
    );
  } else if (!slot) {
    const known = [
      ...args.keys(),
      ...splices.keys(),
      ...builtIns,
      ...Object.keys(section.defaults ?? {}),
    ];
    const help = suggestion(name, known) ?? `declare it, or write {{${name}}} for literal braces`;
    report(at, `unresolved placeholder '{${name}}'`, help);
  } else {
    names.slots.set(name, slot);
  }
  if (slot?.kind === "relative" && slot.arg.definition.root !== section.cwd) {
    const help = `set cwd = "${slot.arg.definition.root}" in [command]`;
    report(at, `'{${name}}' needs the program to run in that argument's root`, help);
  }
  const mayBeName = slot?.kind === "address" && ["url", "scope_target"].includes(slot.arg.type);
  if (mayBeName && !slot.arg.definition.block_internal) {
    report(
      at,
      `'{${name}}' needs a name to be resolved`,
      `set block_internal = true on ${slot.arg.name}`,
    );
  }
  return slot;
}

/** Whether a placeholder gives one argv entry for each item. */
export function repeats(slot: Slot | undefined): slot is Slot & { arg: DeclaredArg } {
  return slot !== undefined && "arg" in slot && slot.arg.definition.list === true &&
    slot.arg.definition.join === undefined;
}

export function compileToken(text: string, at: KeyPath, names: Vocabulary): Token {
  const parts = splitPlaceholders(text);
  const placeholders = placeholderNames(parts);
  if (placeholders.length === 0) return { kind: "literal", text: parts.join("") };
  const splice = names.splices.get(lonePlaceholder(parts) ?? "");
  if (splice) return splice;
  const slots = placeholders.map((name) => declareSlot(name, at, names));
  const lists = new Set(slots.filter(repeats).map(({ arg }) => arg));
  if (lists.size > 1) {
    names.report(
      at,
      `the token ${quoted(text)} has two lists`,
      "give one of them a join, or a token of its own",
    );
  }
  return { kind: "text", parts, repeats: lists.size > 0 };
}

function declareMapping(
  arg: string,
  table: Readonly<Record<string, string>>,
  names: Vocabulary,
): Token {
  const { args, report } = names;
  const at = ["command", "mappings", arg];
  const flags = new Map<string, string[]>();
  for (const [value, line] of Object.entries(table)) {
    const tokens = tokensOf(line, [...at, value], report) ?? [];
    flags.set(value, tokens.map((token) => fill(splitPlaceholders(token), (name) => `{${name}}`)));
  }
  const declared = args.get(arg);
  const uncovered = declared?.definition.allowed?.filter((value) => !flags.has(String(value))) ??
    [];
  if (!declared) {
    report(
      at,
      `mapping for undeclared argument ${quoted(arg)}`,
      suggestion(arg, args.keys()) ?? "declare it",
    );
  } else if (uncovered.length > 0) {
    const message = `mapping ${quoted(arg)} does not cover enum values: ${uncovered.join(", ")}`;
    report(at, message, 'add each one; "" gives no flags');
  }
  return { kind: "mapping", arg, flags };
}

function declareConditional(name: string, names: Vocabulary): Token {
  const { args, section, report } = names;
  const { when, template } = section.conditionals![name]!;
  const at = ["command", "conditionals", name];
  const condition = parseCondition(when);
  if (!condition) {
    const help = "write name == 'value', name != 'value' or name =~ 'RE2', joined by and or or";
    report([...at, "when"], `malformed condition ${quoted(when)}`, help);
  }
  for (const { name: used } of condition?.flat() ?? []) {
    if (args.has(used) || own(section.defaults, used) !== undefined) continue;
    if (slotFor(used, names)?.kind === "address") {
      declareSlot(used, [...at, "when"], names);
      continue;
    }
    const help = suggestion(used, args.keys()) ?? "a condition names an argument or a default";
    report([...at, "when"], `unknown name ${quoted(used)} in condition`, help);
  }
  const tokens = (tokensOf(template, [...at, "template"], report) ?? [])
    .map((text) => compileToken(text, [...at, "template"], names));
  return { kind: "conditional", name, when: condition ?? [], tokens };
}

/** Compiles the section's mappings and conditionals into `names.splices`. */
export function declareSplices(names: Vocabulary): void {
  const { section, splices, report } = names;
  for (const [arg, table] of Object.entries(section.mappings ?? {})) {
    splices.set(`_${arg}_flags`, declareMapping(arg, table, names));
  }
  // Added only after all are compiled, so that none can hold another.
  const conditionals = Object.keys(section.conditionals ?? {})
    .map((name) => [name, declareConditional(name, names)] as const);
  for (const [name, token] of conditionals) {
    if (splices.has(`_${name}`) || slotFor(`_${name}`, names)) {
      report(
        ["command", "conditionals", name],
        `'{_${name}}' already means something else`,
        "rename it",
      );
    }
    splices.set(`_${name}`, token);
  }
}
