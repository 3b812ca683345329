/** Names that are legal and unique, made from any text. */
import { MAX_NAME_LENGTH, RESERVED_PREFIX, SAFE_NAME_LENGTH } from "../../core/mcp_names.ts";
import { platform } from "../../platform/mod.ts";
import { wordsOf } from "../guess_kind.ts";

/** The names that Windows gives to devices. */
const DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

export function snakeCase(text: string): string {
  return wordsOf(text.normalize("NFKD").replace(/\p{M}/gu, "")).join("_");
}

function fitted(name: string, most: number): string {
  if (name.length <= most) return name;
  return `${name.slice(0, most - 7)}_${platform.sha256(name).slice(0, 6)}`;
}

/** Takes the first name that is free, or else the last with a number. */
function claim(taken: Set<string>, most: number, ...wanted: string[]): string {
  let name = wanted.map((each) => fitted(each, most)).find((candidate) => !taken.has(candidate));
  for (let count = 2; name === undefined || taken.has(name); count++) {
    name = fitted(`${wanted.at(-1)}_${count}`, most);
  }
  taken.add(name);
  return name;
}

/** In lower case, so that no two differ only by what some file systems ignore. */
export function claimToolName(taken: Set<string>, text: string): string {
  const name = snakeCase(text) || "tool";
  // A repeated name gets `_2`, which could complete the prefix.
  const reserved = `${name}_`.startsWith(RESERVED_PREFIX) || DEVICE.test(name);
  return claim(taken, SAFE_NAME_LENGTH, reserved ? `api_${name}` : name);
}

/** The source's own name where a placeholder can hold it. `origin` sets a second one apart. */
export function claimArgName(taken: Set<string>, keys: readonly string[], origin: string): string {
  const joined = keys.join("_");
  const legal = /^[A-Za-z]\w*$/.test(joined) ? joined : snakeCase(joined);
  const name = /^[A-Za-z]/.test(legal) ? legal : `arg_${legal}`.replace(/_$/, "");
  return claim(taken, MAX_NAME_LENGTH, name, `${origin}_${name}`);
}
