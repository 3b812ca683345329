// deno-lint-ignore-file no-control-regex
import { percentDecoded } from "../../core/encoding.ts";
import { decodeEntity, ENTITIES } from "../parse/entities.ts";
import { TERMINAL_ESCAPES } from "../escapes.ts";

/** An escaping scheme under which a secret may come back. */
export interface Escaping {
  /** Matches each escape. */
  readonly escapes: RegExp;
  /** What an escape stands for; the escape itself if it is malformed. */
  decode(escape: string): string;
  /** The characters that its escapes need. */
  readonly marks: string;
  /** Schemes to undo next, where undoing this one has uncovered one of their marks. */
  readonly inner?: readonly Escaping[];
}

const TAIL = "%[89ab][\\da-f]";
const PERCENT = `%[0-7][\\da-f]|%[cd][\\da-f]${TAIL}|%e[\\da-f](?:${TAIL}){2}|` +
  `%f[0-4](?:${TAIL}){3}`;

function decodePercent(escape: string): string {
  return escape === "+" ? " " : percentDecoded(escape);
}

const JSON_ESCAPES =
  /\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u(?![dD][89abAB])[\da-fA-F]{4}|\\["\\/bfnrt]/g;

const TERMINAL: Escaping = { escapes: TERMINAL_ESCAPES, decode: () => "", marks: "\x1b" };

/** The line ends that `base64`, MIME and PEM put in, with the indent that YAML adds. */
const WRAPPED: Escaping = {
  escapes: /\r?\n(?<=[\w+/-]{60}\r?\n) */g,
  decode: () => "",
  marks: "\n",
};

/** JSON, in a string of JSON, and so on to this depth. */
function json(depth: number): Escaping {
  return {
    escapes: JSON_ESCAPES,
    decode: (escape) => JSON.parse(`"${escape}"`),
    marks: '\\"',
    inner: [WRAPPED, TERMINAL, ...depth > 1 ? [json(depth - 1)] : []],
  };
}

export const JSON_STRING: Escaping = { ...json(1), inner: [] };

const URL_PART: Escaping = {
  escapes: new RegExp(PERCENT, "gi"),
  decode: decodePercent,
  marks: "%",
};
const FORM_PART: Escaping = { ...URL_PART, escapes: new RegExp(`\\+|${PERCENT}`, "gi") };

export const ESCAPINGS: readonly Escaping[] = [
  { ...URL_PART, inner: [URL_PART, FORM_PART, json(1)] },
  { ...FORM_PART, inner: [json(1)] },
  json(3),
  { escapes: ENTITIES, decode: decodeEntity, marks: "&", inner: [json(1)] },
  { escapes: /""/g, decode: () => '"', marks: '"', inner: [json(1)] },
  TERMINAL,
  WRAPPED,
];

/** Text without one of these characters holds no escape of any scheme. */
export const ESCAPE_START: RegExp = /[%+\\&"\x1b\n]/;

/** Matches what is left of an escaped character when the text ends in the middle of it. */
export const CUT_ESCAPE: RegExp =
  /(?:(?:%[89a-f][\da-f]){0,3}(?:%[\da-f]?)?|(?:\\ud[89ab][\da-f]{2})?(?:\\(?:u[\da-f]{0,3})?)?|&#?\w{0,9}|\x1b)$/i;
