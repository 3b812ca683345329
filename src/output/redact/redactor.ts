import { isTable, setOwn } from "../../core/data.ts";
import { utf8 } from "../../core/encoding.ts";
import { type Needles, secretSpans, type Span } from "./secret_spans.ts";

/** What stands in for a secret. */
export const REDACTED = "[redacted]";

/** Removes one call's secrets from whatever leaves it. Input without any is returned as it is. */
export interface Redactor {
  text(text: string, truncated?: boolean): string;
  /** With `truncated`, the beginning of a secret at the very end is removed too. */
  bytes(bytes: Uint8Array, truncated?: boolean): Uint8Array;
  /** Redacts the keys, strings and numbers of a JSON value. */
  value<Json>(json: Json): Json;
  /** Whether anything has been removed so far. */
  readonly hit: boolean;
  /** With `noteHit`, lets a worker redact on this one's behalf. */
  readonly secrets: readonly string[];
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
  secrets: [],
  text: (text) => text,
  bytes: (bytes) => bytes,
  value: (json) => json,
  hit: false,
  noteHit() {},
};

/** A redactor for these secrets. With none, it does no work. */
export function createRedactor(given: readonly string[]): Redactor {
  if (given.every((secret) => secret === "")) return NOTHING_TO_HIDE;
  // HTTP clients and shells drop the line end that a pasted secret often has.
  const forms = given.flatMap((secret) => [secret, secret.trim()]);
  const secrets = [...new Set(forms)].filter((secret) => secret !== "");
  const inText: Needles = { secrets, toUnits: (text) => text };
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
    secrets,
    text: (text, truncated = false) => replace(text, inText, truncated),
    bytes(bytes, truncated = false): Uint8Array {
      const binary = toBinary(bytes);
      const inBytes = { secrets: secrets.map(utf8Units), toUnits: utf8Units };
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
