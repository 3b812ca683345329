/** A `json` argument in one fixed shape, since Cedar has no type for any JSON. */
import { isTable } from "../../core/data.ts";

export const JSON_SHAPE = "{ text: String, keys: Set<String>, values: Set<String> }";

/** `*` stands for every item of a list, and `=` ends a path, so a key can hold neither. */
function step(key: string): string {
  return key.replace(/[~/*=]/g, (mark) => `~${"~/*=".indexOf(mark)}`);
}

/** `keys` has the path of every value, and `values` has `path=JSON` for every one that is plain. */
export function jsonForm(text: string): { text: string; keys: string[]; values: string[] } {
  const [keys, values] = [new Set<string>(), new Set<string>()];
  const walk = (value: unknown, path: string): void => {
    if (path !== "") keys.add(path);
    if (Array.isArray(value)) value.forEach((item) => walk(item, `${path}/*`));
    else if (!isTable(value)) values.add(`${path}=${JSON.stringify(value)}`);
    else for (const [key, inner] of Object.entries(value)) walk(inner, `${path}/${step(key)}`);
  };
  walk(JSON.parse(text), "");
  return { text, keys: [...keys], values: [...values] };
}
