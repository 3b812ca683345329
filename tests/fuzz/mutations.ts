/** Changes to a parsed document, by the path of a key. */
import { parseToml } from "../../src/core/toml/parse.ts";
import { stringifyToml } from "../../src/core/toml/library.ts";

const isNested = (value) => typeof value === "object" && value !== null && !(value instanceof Date);

export const dataOf = (text: string) => parseToml({ text }, "invalid_manifest");

/** The path of every value in `data`, and of every key that `spec` would admit beside them. */
export function pathsOf(data, spec): string[][] {
  if (!isNested(data)) return [];
  const keys = new Set([...Object.keys(data), ...Object.keys(spec?.keys ?? {})]);
  return [...keys].flatMap((key) => {
    const inner = spec?.kind === "map" ? spec.values : spec?.keys?.[key];
    return [[key], ...pathsOf(data[key], inner).map((rest) => [key, ...rest])];
  });
}

function valueAt(data, path: string[]) {
  return path.reduce((value, key) => isNested(value) ? value[key] : undefined, data);
}

/** A copy with `value` at `path`. `undefined` removes what is there. */
export function withValue(data, [key, ...rest]: string[], value) {
  if (key === undefined) return value;
  const parent = isNested(data) ? data : {};
  const own = Object.hasOwn(parent, key) ? parent[key] : undefined;
  const entries = Object.entries({ ...parent, [key]: withValue(own, rest, value) })
    .filter(([, value]) => value !== undefined);
  return Array.isArray(parent) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

/** A copy in which the last key of `path` has another name. */
export function withName(data, path: string[], name: string) {
  const moved = valueAt(data, path);
  return withValue(withValue(data, path, undefined), [...path.slice(0, -1), name], moved);
}

/** TOML's own spellings of values that the library would not write. */
export function textOf(data) {
  return stringifyToml(data).replace(/"RAW:([^"]*)"/g, "$1");
}
