/** `JSON.parse` keeps only the last of an object's repeated keys, so they are renamed first. */
import { closes, opens, QUOTE, skipSpace, stringEnd } from "./json_scan.ts";
import { uniqueNames } from "./names.ts";

interface Key {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

/** No fewer than the keys in the text. If parsing gave as many, none was repeated. */
export function mostKeys(json: string): number {
  let count = 0;
  for (let at = json.indexOf(":"); at >= 0; at = json.indexOf(":", at + 1)) {
    if (json.charCodeAt(at - 1) <= QUOTE) count++;
  }
  return count;
}

/** Valid JSON, with a name of its own for each key of each object. */
export function withUniqueKeys(json: string, warn: (sentence: string) => void): string {
  const renamed: Key[] = [];
  const open: Key[][] = [];
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) {
      const end = stringEnd(json, at);
      if (json[skipSpace(json, end)] === ":") {
        const written = json.slice(at + 1, end - 1);
        const name = written.includes("\\") ? JSON.parse(`"${written}"`) : written;
        open.at(-1)!.push({ name, start: at, end });
      }
      at = end - 1;
    } else if (opens(code)) open.push([]);
    else if (closes(code)) {
      const keys = open.pop()!;
      const names = keys.map((key) => key.name);
      if (names.length < 2 || new Set(names).size === names.length) continue;
      uniqueNames(names, warn).forEach((name, index) => {
        if (name !== names[index]) renamed.push({ ...keys[index]!, name });
      });
    }
  }
  let [kept, position] = ["", 0];
  for (const { name, start, end } of renamed.sort((a, b) => a.start - b.start)) {
    kept += json.slice(position, start) + JSON.stringify(name);
    position = end;
  }
  return renamed.length > 0 ? kept + json.slice(position) : json;
}
