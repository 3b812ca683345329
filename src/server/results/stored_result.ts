import { concatBytes, utf8 } from "../../core/encoding.ts";
import { surelyExceeds } from "./budget.ts";

/** A result as the UTF-8 text that offsets and searches refer to. */
export interface StoredResult {
  /** `text` is a tool's own output; `json` is the JSON of `results`. */
  readonly format: "text" | "json";
  readonly bytes: Uint8Array;
}

const PIECE = 32 * 1024;
/** Beneath this depth a value is written whole, which bounds the recursion. */
const DEEPEST_SPLIT = 8;
const TURN_MS = 4;

/** Gives a function to await within long work: now and then it lets other calls have a turn. */
export function takeTurns(): () => Promise<void> | undefined {
  let began = performance.now();
  return () => {
    if (performance.now() - began < TURN_MS) return undefined;
    return new Promise((resolve) => setTimeout(resolve)).then(() =>
      void (began = performance.now())
    );
  };
}

function* textPieces(text: string): Generator<string> {
  for (let start = 0, end; start < text.length; start = end) {
    end = start + PIECE;
    if (text.codePointAt(end - 1)! > 0xffff) end++;
    yield text.slice(start, end);
  }
}

/** What `JSON.stringify` gives, in small pieces. */
function* jsonPieces(value: unknown, depth: number): Generator<string> {
  if (depth > DEEPEST_SPLIT || !surelyExceeds(value, PIECE)) {
    yield JSON.stringify(value) ?? "null";
  } else if (typeof value === "string") {
    yield '"';
    for (const piece of textPieces(value)) yield JSON.stringify(piece).slice(1, -1);
    yield '"';
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      yield index === 0 ? "[" : ",";
      yield* jsonPieces(item, depth + 1);
    }
    yield "]";
  } else {
    const members = Object.entries(value as object).filter(([, member]) => member !== undefined);
    for (const [index, [key, member]] of members.entries()) {
      yield `${index === 0 ? "{" : ","}${JSON.stringify(key)}:`;
      yield* jsonPieces(member, depth + 1);
    }
    yield "}";
  }
}

/** Writes a value out without holding up other calls. A string is kept as the text that it is. */
export async function toStored(value: unknown): Promise<StoredResult> {
  const format = typeof value === "string" ? "text" : "json";
  const turn = takeTurns();
  const chunks: Uint8Array[] = [];
  let pending = "";
  for (const piece of typeof value === "string" ? textPieces(value) : jsonPieces(value, 0)) {
    if ((pending += piece).length < PIECE) continue;
    chunks.push(utf8(pending));
    pending = "";
    await turn();
  }
  chunks.push(utf8(pending));
  return { format, bytes: concatBytes(chunks) };
}
