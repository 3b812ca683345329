/** The validate stage: every check on a call's arguments that needs no DNS. */
import { isTable, own } from "../data.ts";
import { ToolCladError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Host } from "../net/host.ts";
import { refuseIfInternal } from "../net/policy.ts";
import { rangesOf, requireInScope, type Scope } from "../net/scope.ts";
import { Rejection } from "../rejection.ts";
import { quoted, suggestion } from "../text.ts";
import { parseJson } from "./json_type.ts";
import { type ArgProblem, argProblem } from "./refusals.ts";
import { type ArgSpec, type ArgValue, LINE_ARG, type Signature } from "./spec.ts";
import { isPathType, takesEmptyText } from "./types.ts";
import { describeAccepted, listItems, parseItem } from "./value.ts";

/** What validation needs from outside. */
export interface Surroundings {
  scope(): Scope | undefined;
  /** Turns a path that has the right shape into the one that the tool gets. May reject it. */
  locate(path: string, spec: ArgSpec): string;
}

/** A host that an argument names, which has passed every check but DNS. */
export interface Target {
  readonly spec: ArgSpec;
  readonly index: number | undefined;
  readonly host: Host;
  /** The scope, if the argument is held to it. */
  readonly scope: Scope | undefined;
}

/** Arguments on their way to the resolve stage, which throws for the problems. */
export interface CheckedArgs {
  readonly values: Record<string, ArgValue>;
  readonly targets: Target[];
  readonly problems: ArgProblem[];
}

function checkTarget(host: Host, spec: ArgSpec, around: Surroundings): Scope | undefined {
  const { scope_check, block_internal } = spec.definition;
  const scope = scope_check ? around.scope() : undefined;
  if (block_internal) refuseIfInternal(host, scope ? rangesOf(scope).internal : []);
  if (scope) requireInScope(host, scope);
  else if (scope_check) {
    throw new Rejection(
      "scope_check is enabled but no scope/scope.toml was found (set TOOLCLAD_SCOPE_FILE)",
      { forbidden: true, help: "the operator lists the allowed targets in that file" },
    );
  }
  return scope;
}

function checkItem(
  raw: unknown,
  spec: ArgSpec,
  index: number | undefined,
  around: Surroundings,
  into: CheckedArgs,
): ArgValue | undefined {
  try {
    if (spec.type === "json") return parseJson(raw, spec);
    const { value, host } = parseItem(raw, spec);
    if (host) into.targets.push({ spec, index, host, scope: checkTarget(host, spec, around) });
    if (!isPathType(spec.type)) return value;
    const place = around.locate(value as string, spec);
    const { join } = spec.definition;
    if (join !== undefined && place.includes(join)) {
      throw new Rejection(`leads to a path that holds the list's separator ${quoted(join)}`);
    }
    return place;
  } catch (thrown) {
    into.problems.push(argProblem(thrown, spec, index));
    return undefined;
  }
}

function isEmptyList(raw: unknown, { definition }: ArgSpec): boolean {
  return definition.list === true && (raw === "[]" || Array.isArray(raw) && raw.length === 0);
}

/** The value that clears a field, if this is one and the argument sends it. It needs no check. */
function clearing(raw: unknown, spec: ArgSpec): ArgValue | undefined {
  const { allow_null, allow_empty, list } = spec.definition;
  if (raw === null) return allow_null ? null : undefined;
  if (!allow_empty) return undefined;
  if (list) return raw === "" || isEmptyList(raw, spec) ? Object.freeze([]) : undefined;
  return raw === "" && takesEmptyText(spec.type) ? "" : undefined;
}

function isAbsent(raw: unknown, spec: ArgSpec): boolean {
  const { definition } = spec;
  if (raw === undefined || raw === null || isEmptyList(raw, spec)) return true;
  return raw === "" && (!definition.required || definition.default !== undefined);
}

/** Checks one argument, and notes its value or its problems. */
export function checkArg(
  raw: unknown,
  spec: ArgSpec,
  around: Surroundings,
  into: CheckedArgs,
): void {
  const { name, definition } = spec;
  const cleared = clearing(raw, spec);
  if (cleared !== undefined) return void (into.values[name] = cleared);
  const absent = isAbsent(raw, spec);
  const given = absent ? definition.default : raw;
  if (given === undefined || (given === "" && !absent && !spec.allowEmpty)) {
    if (!definition.required) return;
    const message = `missing required argument '${name}'${absent ? "" : ": it must not be empty"}`;
    into.problems.push({ key: name, message, help: `expected ${describeAccepted(spec)}` });
  } else if (given === "" && absent) {
    // An empty default stands for "nothing", whatever the pattern.
    into.values[name] = "";
  } else if (!definition.list) {
    const value = checkItem(given, spec, undefined, around, into);
    if (value !== undefined) into.values[name] = value;
  } else {
    try {
      const items = listItems(given, spec).map((item, i) => checkItem(item, spec, i, around, into));
      if (items.length > 0) into.values[name] = Object.freeze(items as ArgValue[]);
      else if (definition.required) throw new Rejection("must have at least one item");
    } catch (thrown) {
      into.problems.push(argProblem(thrown, spec));
    }
  }
}

function checkLine(operation: Signature, around: Surroundings, into: CheckedArgs): void {
  const line = into.values[LINE_ARG];
  if (!operation.line || typeof line !== "string") return;
  try {
    operation.line.check(line);
  } catch (thrown) {
    into.problems.push(argProblem(thrown, operation.args.get(LINE_ARG)!));
  }
  const groups = operation.line.pattern.groups(line);
  for (const [name, spec] of operation.line.groups) checkArg(groups?.get(name), spec, around, into);
}

/** Checks all the arguments of a call, so that a refusal can list every bad one. */
export function checkArgs(operation: Signature, raw: unknown, around: Surroundings): CheckedArgs {
  const given = raw ?? {};
  if (!isTable(given)) {
    throw new ToolCladError(
      "invalid_arguments",
      "the arguments must be an object of names and values",
    );
  }
  const names = Object.keys(given);
  if (names.length > LIMITS.args) {
    throw new ToolCladError("invalid_arguments", `a call is limited to ${LIMITS.args} arguments`);
  }
  const checked: CheckedArgs = { values: {}, targets: [], problems: [] };
  for (const name of names) {
    if (operation.args.has(name)) continue;
    const declared = [...operation.args.keys()];
    checked.problems.push({
      key: name.slice(0, 120),
      message: `unknown argument ${quoted(name)} (declared arguments: ${
        declared.join(", ") || "none"
      })`,
      help: suggestion(name, declared) ?? "leave it out",
    });
  }
  for (const spec of operation.args.values()) {
    checkArg(own(given, spec.name), spec, around, checked);
  }
  checkLine(operation, around, checked);
  return checked;
}
