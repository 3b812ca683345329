import { isTable, own } from "../data.ts";
import { LIMITS } from "../limits.ts";
import { quoted, visible } from "../text.ts";
import { describeMismatch, describeUnknownKey } from "./explain.ts";
import type { Findings } from "./findings.ts";
import type { KeySpec } from "./key_spec.ts";
import type { KeyPath } from "./source.ts";

export interface KeyCheck {
  readonly findings: Findings;
  /** What the file is called in messages, such as `manifest`. */
  readonly document: string;
  readonly allowUnknownKeys?: boolean | undefined;
  /** Told of each extension key that the document uses. */
  readonly onExtension?: ((path: KeyPath) => void) | undefined;
}

function fits(spec: KeySpec, value: unknown): boolean {
  switch (spec.kind) {
    case "string":
      return typeof value === "string" && (spec.values?.includes(value) ?? true);
    case "integer":
      return Number.isSafeInteger(value) &&
        value as number >= (spec.min ?? -Infinity) && value as number <= (spec.max ?? Infinity);
    case "number":
      return Number.isFinite(value);
    case "boolean":
      return typeof value === "boolean";
    case "scalar":
      return ["string", "boolean", "bigint"].includes(typeof value) || Number.isFinite(value);
    case "list":
      return Array.isArray(value) && (value.length > 0 || !spec.nonEmpty) &&
        value.every((item) => fits(spec.items, item));
    case "either":
      return spec.options.some((option) => fits(option, value));
    default:
      return isTable(value);
  }
}

/** Stands in for a missing or bad value, so that the rest of the file can still be checked. */
function standIn(spec: KeySpec, path: KeyPath, check: KeyCheck): unknown {
  if (spec.default !== undefined) return checkValue(spec, spec.default, path, check);
  if (!spec.required) return undefined;
  return spec.kind === "table" ? checkValue(spec, {}, path, check) : "";
}

function copyJson(value: unknown, path: KeyPath, findings: Findings): unknown {
  if (path.length > LIMITS.nesting) {
    findings.reject(
      path.slice(0, 2),
      `values are nested deeper than the limit of ${LIMITS.nesting}`,
    );
    return null;
  }
  if (Array.isArray(value)) {
    return value.map((item, i) => copyJson(item, [...path, `${i}`], findings));
  }
  if (isTable(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([k, v]) => [k, copyJson(v, [...path, k], findings)]));
  }
  if (value === null || typeof value !== "bigint" && fits({ kind: "scalar" }, value)) return value;
  findings.reject(path, `${visible(path.join("."))} has no exact form in JSON`, "put it in quotes");
  return null;
}

const insistent = new WeakMap<KeySpec, string[]>();

/** The keys that matter even when they are left out. Most of a table's keys do not. */
function insistentKeys(spec: KeySpec & { kind: "table" }): string[] {
  const keys = insistent.get(spec) ??
    Object.keys(spec.keys).filter((key) =>
      spec.keys[key]!.required || spec.keys[key]!.default !== undefined
    );
  insistent.set(spec, keys);
  return keys;
}

function checkTable(
  spec: KeySpec & { kind: "table" },
  given: Record<string, unknown>,
  path: KeyPath,
  check: KeyCheck,
): Record<string, unknown> {
  const { findings } = check;
  const keys = insistentKeys(spec).slice();
  for (const key of Object.keys(given)) {
    if (Object.hasOwn(spec.keys, key)) {
      if (!keys.includes(key)) keys.push(key);
      continue;
    }
    const message = `unknown key ${quoted([...path, key].join("."))} in ${check.document}`;
    const report = check.allowUnknownKeys ? findings.warn : findings.error;
    report([...path, key], message, describeUnknownKey(key, Object.keys(spec.keys)), "unknown_key");
  }
  const checked: Record<string, unknown> = {};
  for (const key of keys) {
    const inner = spec.keys[key]!;
    const value = own(given, key);
    if (value === undefined && inner.default === undefined && !inner.required) continue;
    const at = [...path, key];
    if (value === undefined && inner.required) {
      const message = inner.rule ?? `missing required key ${quoted(at.join("."))}`;
      findings.reject(at, message, `add ${key}: ${inner.help}`);
    }
    if (value !== undefined && inner.extension) check.onExtension?.(at);
    const result = value === undefined
      ? standIn(inner, at, check)
      : checkValue(inner, value, at, check);
    if (result !== undefined) checked[key] = result;
  }
  return checked;
}

/**
 * Checks a value against its key's description and returns a copy with the defaults filled in and
 * unknown keys left out. The copy has the described shape even where errors were reported.
 */
export function checkValue(spec: KeySpec, value: unknown, path: KeyPath, check: KeyCheck): unknown {
  if (!fits(spec, value)) {
    check.findings.reject(path, ...describeMismatch(spec, value, path));
    return standIn(spec, path, check);
  }
  if (spec.kind === "table") return checkTable(spec, value as Record<string, unknown>, path, check);
  if (spec.kind === "json") return copyJson(value, path, check.findings);
  if (spec.kind === "either") {
    return checkValue(spec.options.find((option) => fits(option, value))!, value, path, check);
  }
  if (spec.kind === "list" && spec.items.kind === "table") {
    return (value as unknown[]).map((item, i) =>
      checkValue(spec.items, item, [...path, `${i}`], check)
    );
  }
  if (spec.kind === "map") {
    const entries = Object.entries(value as Record<string, unknown>)
      .map(([key, inner]) => [key, checkValue(spec.values, inner, [...path, key], check)]);
    return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
  }
  const scalar = (item: unknown): unknown => {
    if (typeof item === "string" && item.includes("\0") && !("mayHoldNul" in spec)) {
      check.findings.error(path, `${visible(path.join("."))} must not contain NUL bytes`);
    }
    return typeof item === "bigint" ? String(item) : item;
  };
  return Array.isArray(value) ? value.map(scalar) : scalar(value);
}
