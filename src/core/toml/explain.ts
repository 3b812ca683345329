import { isTable } from "../data.ts";
import { quoted, suggestion, visible } from "../text.ts";
import type { KeySpec } from "./key_spec.ts";
import type { KeyPath } from "./source.ts";

function expectation(spec: KeySpec): string {
  switch (spec.kind) {
    case "string":
      return spec.values ? `one of ${spec.values.join(", ")}` : "a string";
    case "integer":
      if (spec.min === undefined) return "an integer";
      return spec.max === undefined
        ? `an integer of at least ${spec.min}`
        : `an integer between ${spec.min} and ${spec.max}`;
    case "boolean":
    case "number":
      return `a ${spec.kind}`;
    case "scalar":
      return "a string, a number or a boolean";
    case "list": {
      const array = spec.nonEmpty ? "a non-empty array" : "an array";
      const each = expectation(spec.items);
      return each === "a string" ? `${array} of strings` : `${array}, each item ${each}`;
    }
    case "either":
      return spec.options.map(expectation).join(", or ");
    default:
      return "a table";
  }
}

function shown(value: unknown): string {
  if (typeof value === "string") return `the string ${quoted(value)}`;
  if (Array.isArray(value)) return value.length === 0 ? "an empty array" : "this array";
  if (value instanceof Date) return "a date";
  return isTable(value) ? "a table" : String(value);
}

function likelyFix(spec: KeySpec, value: unknown): string | undefined {
  if (spec.kind === "list") {
    if (isTable(value) && spec.items.kind === "table") return "write its header in double brackets";
    if (!Array.isArray(value)) return "write it in square brackets, with commas between the items";
    return value.map((item) => likelyFix(spec.items, item)).find(Boolean);
  }
  if (typeof value !== "string") {
    const scalar = typeof value !== "object" || value instanceof Date;
    return spec.kind === "string" && scalar ? "put the value in quotes" : undefined;
  }
  if (spec.kind === "string") return suggestion(value, spec.values ?? []);
  if (spec.kind === "boolean" && /^(true|false)$/i.test(value)) {
    return `write ${value.toLowerCase()} without quotes`;
  }
  const numeric = spec.kind === "integer" || spec.kind === "number";
  return numeric && /^[+-]?[\d.]+$/.test(value)
    ? `write the number without quotes: ${value}`
    : undefined;
}

/** The message and the fix for a value that does not fit its key. */
export function describeMismatch(
  spec: KeySpec,
  value: unknown,
  path: KeyPath,
): [message: string, help: string | undefined] {
  const key = visible(path.join(".")) || "the document";
  const tooSmall = spec.kind === "integer" && spec.min === 1 && typeof value === "number" &&
    value < 1;
  const general = `${key} must be ${expectation(spec)}, not ${shown(value)}`;
  const rule = spec.required ? undefined : spec.rule;
  const lead = rule ?? (tooSmall ? `${path.at(-1)} must be greater than zero` : undefined);
  return [lead ? `${lead}: ${general}` : general, likelyFix(spec, value) ?? spec.help];
}

/** The fix for a key that is not allowed. */
export function describeUnknownKey(key: string, allowed: readonly string[]): string {
  if (allowed.includes(key.toLowerCase())) {
    return `keys are in lower case: write '${key.toLowerCase()}'`;
  }
  return suggestion(key, allowed) ?? `the keys allowed here are ${allowed.join(", ")}`;
}
