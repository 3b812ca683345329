/** An argument's `pattern`: the check, and how errors and schemas state it. */
import { Rejection } from "../rejection.ts";
import type { ArgSpec } from "./spec.ts";

export function requireMatch(text: string, spec: ArgSpec): void {
  const matches = spec.pattern?.matches(text) ?? true;
  if (matches && !spec.rejectPattern?.occursIn(text)) return;
  if (patternSentence(spec)) throw new Rejection("does not have the required form");
  throw new Rejection(matches ? "holds text that is not allowed" : "does not match the pattern");
}

/** The sentence that stands in for the patterns. */
export function patternSentence(spec: ArgSpec): string | undefined {
  const hasPattern = spec.pattern ?? spec.rejectPattern;
  return hasPattern && (spec.definition.pattern_description?.trim() || undefined);
}

/** Words to follow a noun, unless a sentence stands in for the patterns. */
export function matching(spec: ArgSpec): string {
  if (patternSentence(spec)) return "";
  const rules = [
    ...spec.pattern ? [`matches ${spec.pattern.source} as a whole`] : [],
    ...spec.rejectPattern ? [`holds no match of ${spec.rejectPattern.source}`] : [],
  ];
  return rules.length > 0 ? ` that ${rules.join(" and ")}` : "";
}

/** A pattern for JSON Schema, where an unanchored one would match anywhere. */
export function anchored(source: string): string {
  const bare = source.replace(/^\^/, "").replace(/(?<!\\)((?:\\\\)*)\$$/, "$1");
  return `^(?:${bare.replaceAll("(?P<", "(?<")})$`;
}
