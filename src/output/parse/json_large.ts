/**
 * A large JSON document, a piece at a time. One `JSON.parse` would hold the thread for seconds, and
 * build the whole result before any of it could be counted.
 */
import { setOwn } from "../../core/data.ts";
import { MAX_DEPTH } from "../json_value.ts";
import { CONTAINER_BYTES, MIB, tooDeep } from "../size.ts";
import { parseExactly, parseJson } from "./json.ts";
import { closes, opens, QUOTE, skipSpace, stringEnd } from "./json_scan.ts";
import { uniqueNames } from "./names.ts";
import type { Parser, ParserOptions } from "./parser.ts";

/** Up to this length, a document cannot come to more than the least limit on a result. */
const WHOLE_LENGTH = 16 * MIB;
const PIECE_LENGTH = 128 * 1024;
const SEAM_LENGTH = 12;
const COMMA = 0x2c;

class Malformed extends Error {}

/** The last comma or closing bracket that ends a member before `stop`; -1 if there is none. */
function membersEnd(json: string, start: number, stop: number, onlyOne: boolean): number {
  let [depth, end] = [0, -1];
  for (let at = start; at < stop; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = stringEnd(json, at) - 1;
    else if (code === COMMA) {
      if (depth === 0) end = at;
      if (depth === 0 && onlyOne) break;
    } else if (opens(code)) depth++;
    else if (closes(code) && depth-- === 0) return at;
  }
  return end;
}

/** Gives what {@link parseExactly} would. Without `spend`, it is our own JSON, and is trusted. */
export async function parseInPieces(
  json: string,
  options: Pick<ParserOptions, "turn"> & Partial<Pick<ParserOptions, "warn" | "spend">>,
  pieceLength = PIECE_LENGTH,
): Promise<unknown> {
  let at = 0;

  function fail(): never {
    const why = at < json.length ? "it is malformed at or soon after" : "it ends early, at";
    throw new Malformed(`${why} character ${at}`);
  }

  function take(sign: string): boolean {
    at = skipSpace(json, at);
    return json[at] === sign && ++at > 0;
  }

  function parseUpTo(end: number, depth: number, asList = false): unknown {
    const text = json.slice(at, end);
    try {
      const whole = asList ? `[${text}]` : text;
      const value = options.spend ? parseExactly(whole, options, depth) : JSON.parse(whole);
      at = end;
      return value;
    } catch (error) {
      throw error instanceof SyntaxError ? fail() : error;
    }
  }

  const pieceEnd = (onlyOne: boolean): number =>
    membersEnd(json, at = skipSpace(json, at), Math.min(at + pieceLength, json.length), onlyOne);

  /**
   * Records begin alike, so the text round one comma between them finds a later one without a scan.
   * If the text up to there is a list's items, the guess was right.
   */
  function guessItems(seam: string, depth: number): unknown[] | undefined {
    const end = json.lastIndexOf(seam, at + pieceLength) + 1;
    try {
      return end > skipSpace(json, at) ? parseUpTo(end, depth, true) as unknown[] : undefined;
    } catch (error) {
      if (error instanceof Malformed) return undefined;
      throw error;
    }
  }

  async function list(depth: number): Promise<unknown[]> {
    const items: unknown[] = [];
    let [seam, mayGuess] = ["", true];
    if (take("]")) return items;
    do {
      let piece = seam ? guessItems(seam, depth) : undefined;
      if (!piece) {
        mayGuess &&= seam === "";
        const end = pieceEnd(false);
        if (end === at) fail();
        piece = end < 0 ? [await large(depth + 1)] : parseUpTo(end, depth, true) as unknown[];
        seam = mayGuess && end > 0 ? json.slice(end - 1, end + SEAM_LENGTH) : "";
      }
      for (const item of piece) items.push(item);
      await options.turn();
    } while (take(","));
    return take("]") ? items : fail();
  }

  async function object(depth: number): Promise<object> {
    const [names, values, built]: [string[], unknown[], Record<string, unknown>] = [[], [], {}];
    if (take("}")) return built;
    do {
      if (json[at = skipSpace(json, at)] !== '"') fail();
      names.push(parseUpTo(stringEnd(json, at), 0) as string);
      if (!take(":")) fail();
      const end = pieceEnd(true);
      values.push(end < 0 ? await large(depth + 1) : parseUpTo(end, depth + 1));
      await options.turn();
    } while (take(","));
    if (!take("}")) fail();
    uniqueNames(names, options.warn ?? (() => {})).forEach((name, index) =>
      setOwn(built, name, values[index])
    );
    return built;
  }

  /** A value that does not end within one piece. */
  function large(depth: number): unknown {
    const code = json.charCodeAt(at = skipSpace(json, at));
    if (!opens(code)) {
      const end = membersEnd(json, at, json.length, true);
      return parseUpTo(end < 0 ? json.length : end, depth);
    }
    if (options.spend && depth >= MAX_DEPTH) throw tooDeep();
    options.spend?.(CONTAINER_BYTES);
    return json[at++] === "[" ? list(depth) : object(depth);
  }

  const value = await large(0);
  return (at = skipSpace(json, at)) === json.length ? value : fail();
}

export const parseDocument: Parser = (text, options) =>
  text.length > WHOLE_LENGTH && opens(text.charCodeAt(skipSpace(text, 0)))
    ? parseInPieces(text, options)
    : parseJson(text, options);
