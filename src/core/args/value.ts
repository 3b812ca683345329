/** The shape of one argument's value: everything that needs no scope, DNS or files. */
import type { Scalar } from "../data.ts";
import { utf8 } from "../encoding.ts";
import { LIMITS } from "../limits.ts";
import type { Host } from "../net/host.ts";
import { refuseIfAlwaysBlocked } from "../net/policy.ts";
import { Rejection } from "../rejection.ts";
import { quoted } from "../text.ts";
import { refuseNul } from "./hygiene.ts";
import { matching, patternSentence, requireMatch } from "./pattern_rule.ts";
import { enumeration, member } from "./scalar_types.ts";
import type { ArgSpec } from "./spec.ts";
import { ARG_TYPES } from "./types.ts";

/** A value in its canonical form, and the host that it names. */
export interface Item {
  readonly value: Scalar;
  readonly host: Host | undefined;
}

function textOf(raw: unknown, spec: ArgSpec): string {
  if (typeof raw === "string") return raw;
  if (
    typeof raw === "number" && Math.abs(raw) > Number.MAX_SAFE_INTEGER && spec.type !== "number"
  ) {
    throw new Rejection("is a JSON number past 2^53, which may have lost digits", {
      help: "send the digits as a string",
    });
  }
  if (typeof raw === "number" || typeof raw === "boolean" || typeof raw === "bigint") {
    return `${raw}`;
  }
  const kind = raw === null ? "null" : Array.isArray(raw) ? "a list" : "an object";
  throw new Rejection(`must be a single value, not ${kind}`);
}

function isLongerThan(text: string, bytes: number): boolean {
  if (text.length * 3 <= bytes) return false;
  return text.length > bytes || utf8(text).length > bytes;
}

/** Checks one value, or one item of a list. Throws a `Rejection`. */
export function parseItem(raw: unknown, spec: ArgSpec): Item {
  const { max_length = LIMITS.valueBytes, join, allowed } = spec.definition;
  const text = textOf(raw, spec);
  if (isLongerThan(text, max_length)) {
    throw new Rejection(`is over the limit of ${max_length} bytes`);
  }
  refuseNul(text);
  const type = ARG_TYPES[spec.type];
  const value = type.parse(text, spec);
  if (!type.closed) requireMatch(String(value), spec);
  if (allowed && type !== enumeration) member(String(value), spec);
  if (join !== undefined && [...join].some((mark) => String(value).includes(mark))) {
    throw new Rejection(`must not contain the list's separator ${quoted(join)}`);
  }
  const host = type.host?.(text, spec);
  if (host) refuseIfAlwaysBlocked(host);
  return { value, host };
}

/** The items of a list argument, which loose callers also send as JSON text or as one value. */
export function listItems(raw: unknown, spec: ArgSpec): readonly unknown[] {
  let items = raw;
  if (typeof raw === "string" && raw.trimStart().startsWith("[")) {
    try {
      const parsed: unknown[] = JSON.parse(raw);
      // As free text, [12] is a character class.
      const isText = spec.type === "literal_text" &&
        parsed.some((item) => typeof item !== "string");
      if (!isText) items = parsed;
    } catch {
      // Then it is one item that starts with a bracket.
    }
  }
  const list = Array.isArray(items) ? Array.from(items) : [raw];
  const most = spec.definition.max_items ?? 0;
  if (list.length > most) {
    throw new Rejection(`has ${list.length} items, over the limit of ${most}`);
  }
  if (list.includes("") && !spec.definition.allow_empty) {
    throw new Rejection("must not have an empty item");
  }
  return list;
}

/** What an argument accepts, in words. */
export function describeAccepted(spec: ArgSpec): string {
  const { list, max_items, allowed } = spec.definition;
  const type = allowed ? enumeration : ARG_TYPES[spec.type];
  const pattern = type.closed || type.plainText ? "" : matching(spec);
  const one = type.accepts(spec) + (pattern && `, and one${pattern}`);
  const sentence = type.closed ? undefined : patternSentence(spec);
  return (list ? `a list of up to ${max_items} items, each ${one}` : one) +
    (sentence ? `. ${sentence}` : "");
}
