/** Writing a large value a small piece at a time, so that its text is never held whole. */
import { EncodedJson } from "./encoded.ts";
import { leastBytes } from "./size.ts";

const PIECE = 32 * 1024;
/** Beneath this depth a value is written whole, which bounds the measuring. */
const DEEPEST_SPLIT = 12;

/** Text, or results that are JSON already. */
type Piece = string | EncodedJson;

/** Text in pieces that split no character. */
export function* textPieces(text: string): Generator<string> {
  for (let start = 0, end; start < text.length; start = end) {
    end = start + PIECE;
    if (text.codePointAt(end - 1)! > 0xffff) end++;
    yield text.slice(start, end);
  }
}

function* split(value: unknown, indent: number, depth: number): Generator<Piece> {
  const margin = indent > 0 ? `\n${" ".repeat(indent * depth)}` : "";
  const inner = margin + " ".repeat(indent);
  const whole = (part: unknown): string => {
    const json = JSON.stringify(part, null, indent) ?? "null";
    return indent > 0 && depth > 0 ? json.replaceAll("\n", margin) : json;
  };
  if (value instanceof EncodedJson) yield value;
  else if (depth > DEEPEST_SPLIT || leastBytes(value, PIECE) <= PIECE) yield whole(value);
  else if (typeof value === "string") {
    yield '"';
    for (const piece of textPieces(value)) yield JSON.stringify(piece).slice(1, -1);
    yield '"';
  } else if (Array.isArray(value)) {
    for (let start = 0, end = 0; start < value.length; start = end) {
      let room = PIECE;
      while (end < value.length && (room -= leastBytes(value[end], room)) >= 0) end++;
      yield start === 0 ? "[" : ",";
      if (end > start) yield whole(value.slice(start, end)).slice(1, -1 - margin.length);
      else {
        yield inner;
        yield* split(value[end++], indent, depth + 1);
      }
    }
    yield `${margin}]`;
  } else {
    let before = "{";
    for (const [key, member] of Object.entries(value as object)) {
      if (member === undefined) continue;
      yield `${before}${inner}${JSON.stringify(key)}:${indent > 0 ? " " : ""}`;
      yield* split(member, indent, depth + 1);
      before = ",";
    }
    yield `${margin}}`;
  }
}

/** What `JSON.stringify` gives, in pieces of some tens of kilobytes. */
export function* jsonPieces(value: unknown, indent = 0): Generator<Piece> {
  let pending = "";
  for (const piece of split(value, indent, 0)) {
    if (typeof piece === "string" && (pending += piece).length < PIECE) continue;
    yield pending;
    pending = "";
    if (typeof piece !== "string") yield piece;
  }
  yield pending;
}

/** {@link jsonPieces} for a value that holds no encoded results. */
export function plainJsonPieces(value: unknown, indent = 0): Iterable<string> {
  return jsonPieces(value, indent) as Iterable<string>;
}
