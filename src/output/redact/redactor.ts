import { isTable, setOwn } from "../../core/data.ts";
import { utf8 } from "../../core/encoding.ts";
import { compilePattern } from "../../core/pattern.ts";
import { base64Finders, type Finder, type Span } from "./find.ts";
import { jsonAware, type Needles, secretSpans } from "./secret_spans.ts";

/** What stands in for a secret. */
export const REDACTED = "[redacted]";

/** In an operator's pattern, the group that is removed in place of the whole match. */
const SECRET_GROUP = "secret";

/** Removes one call's secrets from whatever leaves it. Input without any is returned as it is. */
export interface Redactor {
  text(text: string, truncated?: boolean): string;
  /** With `truncated`, the beginning of a secret at the very end is removed too. */
  bytes(bytes: Uint8Array, truncated?: boolean): Uint8Array;
  /** Redacts the keys, strings and numbers of a JSON value. */
  value<Json>(json: Json): Json;
  /** Whether anything has been removed so far. */
  readonly hit: boolean;
  /** Whether there is anything to look for. */
  readonly active: boolean;
  /** With `noteHit`, these two let a worker redact on this one's behalf. */
  readonly secrets: readonly string[];
  readonly patterns: readonly string[];
  noteHit(): void;
}

/** One character for each byte, so that bytes that are not text survive a search. */
function toBinary(bytes: Uint8Array): string {
  return new TextDecoder("utf-16le").decode(new Uint16Array(bytes));
}

function fromBinary(binary: string): Uint8Array {
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

function utf8Units(text: string): string {
  const isAscii = text.length === 1 && text < "\x80";
  return isAscii ? text : toBinary(utf8(text));
}

/** Text is redacted more than once, and a secret such as `act` must not eat into the marker. */
function isInsideMarker(text: string, [start, end]: Span): boolean {
  return end - start <= REDACTED.length &&
    text.slice(Math.max(0, end - REDACTED.length), start + REDACTED.length).includes(REDACTED);
}

const NOTHING_TO_HIDE: Redactor = {
  active: false,
  secrets: [],
  patterns: [],
  text: (text) => text,
  bytes: (bytes) => bytes,
  value: (json) => json,
  hit: false,
  noteHit() {},
};

/** How to search text, and bytes that are written as `toBinary` writes them. */
function needlesFor(
  secrets: readonly string[],
  sources: readonly string[],
): { inText: Needles; inBytes: Needles } {
  const encoded = secrets.map(utf8Units).flatMap(base64Finders);
  const patterns = sources.map((source) => compilePattern(source));
  const needles = (
    toUnits: Needles["toUnits"],
    subjectOf: (units: string) => string | Uint8Array,
  ): Needles => {
    const matches: Finder = (units) => {
      const subject = subjectOf(units);
      return patterns.flatMap((pattern) => pattern.spans(subject, SECRET_GROUP));
    };
    const finders = patterns.length > 0 ? [...encoded, jsonAware(matches, toUnits)] : encoded;
    return { secrets: secrets.map(toUnits), finders, toUnits };
  };
  const same = (text: string): string => text;
  return { inText: needles(same, same), inBytes: needles(utf8Units, fromBinary) };
}

/** A redactor for these secrets and the operator's RE2 patterns. With neither, it does no work. */
export function createRedactor(
  given: readonly string[],
  patterns: readonly string[] = [],
): Redactor {
  if (patterns.length === 0 && given.every((secret) => secret === "")) return NOTHING_TO_HIDE;
  // HTTP clients and shells drop the line end that a pasted secret often has.
  const forms = given.flatMap((secret) => [secret, secret.trim()]);
  const secrets = [...new Set(forms)].filter((secret) => secret !== "");
  const { inText, inBytes } = needlesFor(secrets, patterns);
  let hit = false;

  function replace(text: string, needles: Needles, truncated: boolean): string {
    let kept = "";
    let position = 0;
    for (const span of secretSpans(text, needles, truncated)) {
      if (isInsideMarker(text, span)) continue;
      kept += text.slice(position, span[0]) + REDACTED;
      position = span[1];
      hit = true;
    }
    return kept + text.slice(position);
  }

  function walk(json: unknown): unknown {
    if (typeof json === "string") return replace(json, inText, false);
    if (typeof json === "number") {
      const digits = replace(String(json), inText, false);
      return digits === String(json) ? json : digits;
    }
    if (Array.isArray(json)) return json.map(walk);
    if (!isTable(json)) return json;
    const copy = {};
    for (const key of Object.keys(json)) setOwn(copy, replace(key, inText, false), walk(json[key]));
    return copy;
  }

  return {
    active: true,
    secrets,
    patterns,
    text: (text, truncated = false) => replace(text, inText, truncated),
    bytes(bytes, truncated = false): Uint8Array {
      const binary = toBinary(bytes);
      const redacted = replace(binary, inBytes, truncated);
      return redacted === binary ? bytes : fromBinary(redacted);
    },
    value: <Json>(json: Json): Json => walk(json) as Json,
    get hit(): boolean {
      return hit;
    },
    noteHit(): void {
      hit = true;
    },
  };
}
