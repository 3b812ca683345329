/** Fills a compiled command with one call's values. */
import type { ValidArgs } from "../args/resolve.ts";
import type { DeclaredArg } from "../args/spec.ts";
import { itemsOf, own } from "../data.ts";
import { bracketed } from "../net/host.ts";
import { refusal } from "../problems.ts";
import { type CommandTemplate, programPath } from "./command.ts";
import { holds } from "./condition.ts";
import { refuseFarExpansion } from "./far_shell.ts";
import { refuseFileMarks } from "./file_marks.ts";
import type { Span } from "./filled.ts";
import { fill, lonePlaceholder, type Parts, placeholderNames, secretName } from "./placeholders.ts";
import type { Token } from "./tokens.ts";
import { absentValue, joined } from "./values.ts";

/** The values that come from the call itself. */
export interface CallValues {
  builtIn(name: string): string;
  root(name: string): string;
}

interface Filling {
  readonly template: CommandTemplate;
  readonly args: ValidArgs;
  readonly call: CallValues;
  readonly argv: string[];
  /** For a program that reads more into its words: where the caller's values lie in each. */
  readonly spans: (readonly Span[])[] | undefined;
}

type Value = string | readonly string[] | undefined;

function plainValue(name: string, { template, args }: Filling): unknown {
  return own(args.values, name) ?? own(template.section.defaults, name);
}

/** Each located path as seen from its root. The leading dot keeps it from being an option. */
function relativePaths(arg: DeclaredArg, { args, call }: Filling): Value {
  const value = own(args.values, arg.name);
  if (!value) return undefined;
  const root = call.root(arg.definition.root!).replace(/\/$/, "");
  const paths = itemsOf(value).map((path) => `.${String(path).slice(root.length)}`);
  return arg.definition.list ? joined(arg, paths) as Value : paths[0];
}

function slotValue(name: string, filling: Filling): Value {
  const slot = filling.template.slots.get(name)!;
  if (slot.kind === "built-in") return filling.call.builtIn(name);
  if (slot.kind === "root") return filling.call.root(slot.root);
  if (slot.kind === "relative") return relativePaths(slot.arg, filling);
  if (slot.kind === "address") {
    const { arg } = slot;
    if (own(filling.args.values, arg.name) === undefined) return undefined;
    const checked = filling.args.addresses.get(arg.name) ?? [`{${name}}`];
    // Wherever a URL's address goes, a port may follow.
    const addresses = checked.map((ip) => arg.type === "url" ? bracketed(ip) : ip);
    return arg.definition.list ? joined(arg, addresses) as Value : addresses[0];
  }
  const value = plainValue(name, filling);
  if (Array.isArray(value) && slot.kind === "arg") {
    return joined(slot.arg, value.map(String)) as Value;
  }
  return value === undefined ? undefined : String(value);
}

function spansIn(
  parts: Parts,
  valueOf: (name: string) => string,
  { slots }: CommandTemplate,
): Span[] {
  let end = 0;
  return parts.flatMap((part) => {
    const start = end;
    end += (typeof part === "string" ? part : valueOf(part.name)).length;
    const slot = typeof part === "string" ? undefined : slots.get(part.name);
    const arg = (slot?.kind === "arg" || slot?.kind === "relative") && slot.arg;
    return arg && !arg.definition.allowed && end > start ? [{ arg, start, end }] : [];
  });
}

function addWord(parts: Parts, valueOf: (name: string) => string, filling: Filling): void {
  const { argv, spans, template } = filling;
  if (spans) spans[argv.length] = spansIn(parts, valueOf, template);
  argv.push(fill(parts, valueOf));
}

function addText(token: Token & { kind: "text" }, filling: Filling): void {
  const lone = lonePlaceholder(token.parts);
  if (lone !== undefined) {
    const value = slotValue(lone, filling);
    for (const item of value ? itemsOf(value) : []) addWord(token.parts, () => item, filling);
    return;
  }
  const names = placeholderNames(token.parts);
  const values = names.map((name) => slotValue(name, filling));
  if (values.every((value) => !value)) return;
  const absent = names[values.indexOf(undefined)];
  if (absent !== undefined) {
    const slot = filling.template.slots.get(absent)!;
    const place = `the token '${fill(token.parts, (name) => `{${name}}`)}'`;
    throw absentValue("arg" in slot ? slot.arg.name : absent, place);
  }
  const count = values.find((value) => typeof value === "object")?.length ?? 1;
  for (let item = 0; item < count; item++) {
    addWord(token.parts, (name) => {
      const value = values[names.indexOf(name)]!;
      return typeof value === "string" ? value : value[item] ?? value[0]!;
    }, filling);
  }
}

function addMapped({ arg, flags }: Token & { kind: "mapping" }, filling: Filling): void {
  for (const value of itemsOf(plainValue(arg, filling))) {
    const tokens = flags.get(String(value));
    if (tokens) filling.argv.push(...tokens);
    else if (value !== "") {
      throw refusal("invalid_arguments", [{
        key: arg,
        message: `no mapping for argument '${arg}' with this value`,
        help: `expected one of: ${[...flags.keys()].join(", ")}`,
      }]);
    }
  }
}

function comparedText(name: string, filling: Filling): string {
  const isAddress = filling.template.slots.get(name)?.kind === "address";
  return String((isAddress ? slotValue : plainValue)(name, filling) ?? "");
}

function add(token: Token, filling: Filling): void {
  if (token.kind === "literal") filling.argv.push(token.text);
  else if (token.kind === "text") addText(token, filling);
  else if (token.kind === "mapping") addMapped(token, filling);
  else if (holds(token.when, (name) => comparedText(name, filling))) {
    for (const inner of token.tokens) add(inner, filling);
  }
}

/** Whether a token is one argument and nothing else: `end_of_options` goes before the first. */
export function isWholeArg(token: Token, template: CommandTemplate): boolean {
  return token.kind === "text" &&
    template.slots.get(lonePlaceholder(token.parts) ?? "")?.kind === "arg";
}

export function buildArgv(template: CommandTemplate, args: ValidArgs, call: CallValues): string[] {
  const argv = [programPath(template)];
  const spans: Filling["spans"] = template.rereadsWords ? [] : undefined;
  const filling = { template, args, call, argv, spans };
  let marker = template.section.end_of_options;
  for (const token of template.tokens) {
    const start = argv.length;
    add(token, filling);
    if (marker && argv.length > start && isWholeArg(token, template)) {
      argv.splice(start, 0, marker);
      spans?.splice(start, 0, []);
      marker = undefined;
    }
  }
  if (spans) {
    const words = argv.map((text, index) => ({ text, spans: spans[index] ?? [] }));
    refuseFileMarks(words);
    refuseFarExpansion(words);
  }
  return argv;
}

/** The manifest's variables. Like a token, one whose placeholders are all absent is left out. */
export function buildEnvironment(
  template: CommandTemplate,
  args: ValidArgs,
  call: CallValues & { secret(name: string): string },
): Record<string, string> {
  const filling = { template, args, call, argv: [], spans: undefined };
  const env: Record<string, string> = {};
  for (const [variable, parts] of template.env) {
    const names = placeholderNames(parts);
    const values = names.map((name) => {
      const secret = secretName(name);
      return secret === undefined ? slotValue(name, filling) : call.secret(secret);
    });
    const absent = names.filter((_, index) => values[index] === undefined);
    if (absent.length === 0) {
      env[variable] = fill(parts, (name) => `${values[names.indexOf(name)]}`);
    } else if (absent.length < names.length) {
      throw absentValue(absent[0]!, `the variable ${variable}`);
    }
  }
  return env;
}
