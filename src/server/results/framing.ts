/**
 * Each line of ours in a compact reply starts with a tag that occurs nowhere else in it, as a MIME
 * boundary does. So a tool's text needs no escaping, and still cannot pass for ours.
 */
import { visible } from "../../core/text.ts";
import { platform } from "../../platform/mod.ts";
import type { Section } from "./render.ts";

/** A line of ours, and the text that follows it, if any. */
export interface Part {
  readonly line: string;
  readonly text?: string | undefined;
}

/** A status line, its further lines, and the answer, whose first section needs no line if alone. */
export function withSections(status: string, notes: Part[], sections: Section[]): Part[] {
  const parts = sections.map(({ heading, text }) => ({ line: `${heading || "output"}:`, text }));
  const [first] = sections;
  if (!first || notes.length > 0) return [{ line: status }, ...notes, ...parts];
  const line = first.heading ? `${status}; ${first.heading}:` : status;
  return [{ line, text: first.text }, ...parts.slice(1)];
}

export function framed(id: string, parts: readonly Part[]): string {
  const occurs = (tag: string): boolean =>
    parts.some(({ line, text }) => line.includes(tag) || text?.includes(tag));
  // A tool can learn its call's id, but not what is drawn after it has ended.
  let tag = `[${id}]`;
  while (occurs(tag)) tag = `[${id} ${platform.randomHex(4)}]`;
  return parts.map(({ line, text }, index) => {
    const ours = `${tag} ${visible(line)}`;
    // Only the last text keeps its own line end, where nothing follows it.
    return !text ? ours : `${ours}\n${index < parts.length - 1 ? text.replace(/\n$/, "") : text}`;
  }).join("\n");
}
