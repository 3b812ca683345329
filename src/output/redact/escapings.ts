// deno-lint-ignore-file no-control-regex
import { decodeEntity, ENTITIES } from "../parse/entities.ts";
import { TERMINAL_ESCAPES } from "../escapes.ts";

/** An escaping scheme under which a secret may come back. */
export interface Escaping {
  /** Matches each escape. */
  readonly escapes: RegExp;
  /** What an escape stands for; the escape itself if it is malformed. */
  decode(escape: string): string;
}

const TAIL = "%[89ab][\\da-f]";
const PERCENT = `%[0-7][\\da-f]|%[cd][\\da-f]${TAIL}|%e[\\da-f](?:${TAIL}){2}|` +
  `%f[0-4](?:${TAIL}){3}`;

function decodePercent(escape: string): string {
  try {
    return escape === "+" ? " " : decodeURIComponent(escape);
  } catch {
    return escape;
  }
}

const JSON_ESCAPES =
  /\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u(?![dD][89abAB])[\da-fA-F]{4}|\\["\\/bfnrt]/g;

export const ESCAPINGS: readonly Escaping[] = [
  { escapes: new RegExp(PERCENT, "gi"), decode: decodePercent },
  { escapes: new RegExp(`\\+|${PERCENT}`, "gi"), decode: decodePercent },
  { escapes: JSON_ESCAPES, decode: (escape) => JSON.parse(`"${escape}"`) },
  { escapes: ENTITIES, decode: decodeEntity },
  { escapes: /""/g, decode: () => '"' },
  { escapes: TERMINAL_ESCAPES, decode: () => "" },
];

/** Text without one of these characters holds no escape of any scheme. */
export const ESCAPE_START: RegExp = /[%+\\&"\x1b]/;

/** Matches what is left of an escaped character when the text ends in the middle of it. */
export const CUT_ESCAPE: RegExp =
  /(?:(?:%[89a-f][\da-f]){0,3}(?:%[\da-f]?)?|(?:\\ud[89ab][\da-f]{2})?(?:\\(?:u[\da-f]{0,3})?)?|&#?\w{0,9}|\x1b)$/i;
