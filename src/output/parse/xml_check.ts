import { quoted } from "../../core/text.ts";
import { MAX_DEPTH } from "../json_value.ts";
import { CONTAINER_BYTES, VALUE_BYTES } from "../size.ts";

const NAME = String.raw`[A-Za-z_:\xc0-\ufefe][\w:.\xb7\xc0-\ufefe-]*`;
const TAG_START = new RegExp(`</?${NAME}`, "y");
const ATTRIBUTE = new RegExp(String.raw`[ \t\r\n]+(${NAME})\s*=\s*(?:"[^"]*"|'[^']*')`, "y");
const TAG_END = /[ \t\r\n]*\/?>/y;
const SECTIONS = [["<!--", "-->"], ["<![CDATA[", "]]>"], ["<?", "?>"]] as const;

/** The library refuses these names, so it is given them behind a mark that no name can have. */
const RESERVED = ["__proto__", "constructor", "prototype"];
export const RESERVED_MARK = "$";

/**
 * Throws unless the text is one element with every tag closed in order. The library's parser
 * guesses its way through malformed input; its validator is slow and lets trailing text by.
 * Returns the text without processing instructions, where a stray quote makes the library lose data.
 * The result's size is counted here, before the library builds any of it.
 */
export function wellFormed(text: string, spend: (bytes: number) => void): string {
  const open: string[] = [];
  let hasRoot = false;
  let position = 0;
  let kept = "";
  let keptUpTo = 0;

  function fail(why: string): never {
    throw new Error(`line ${text.slice(0, position).split("\n").length}: ${why}`);
  }

  function skip(pattern: RegExp): boolean {
    pattern.lastIndex = position;
    if (!pattern.test(text)) return false;
    position = pattern.lastIndex;
    return true;
  }

  function skipSection(): void {
    const section = SECTIONS.find(([start]) => text.startsWith(start, position));
    if (!section) fail("'<' starts no tag");
    if (section[1] === "]]>" && open.length === 0) fail("there is text outside the root element");
    const end = text.indexOf(section[1], position + section[0].length);
    if (end < 0) fail(`${quoted(section[0])} is never closed`);
    const after = end + section[1].length;
    if (section[0] === "<?") [kept, keptUpTo] = [kept + text.slice(keptUpTo, position), after];
    position = after;
  }

  function skipAttributes(): void {
    let names: Set<string> | undefined;
    while (text[position] !== ">") {
      ATTRIBUTE.lastIndex = position;
      const name = ATTRIBUTE.exec(text)?.[1];
      if (name === undefined) return;
      if ((names ??= new Set()).has(name)) fail(`the attribute ${quoted(name)} is repeated`);
      names.add(name);
      spend(VALUE_BYTES + ATTRIBUTE.lastIndex - position);
      position = ATTRIBUTE.lastIndex;
    }
  }

  function finishTag(start: number): void {
    const closes = text[start + 1] === "/";
    const name = text.slice(start + (closes ? 2 : 1), position);
    if (RESERVED.includes(name)) {
      const nameStart = position - name.length;
      [kept, keptUpTo] = [kept + text.slice(keptUpTo, nameStart) + RESERVED_MARK, nameStart];
    }
    if (!closes) skipAttributes();
    if (!skip(TAG_END)) fail(`the tag ${quoted(name)} is malformed or incomplete`);
    if (closes) {
      const due = open.pop();
      if (due === name) return;
      fail(`${quoted(name)} is closed ${due ? `before ${quoted(due)}` : "but was never opened"}`);
    }
    if (hasRoot && open.length === 0) fail("there is more than one root element");
    if (open.length >= MAX_DEPTH) fail(`elements nest deeper than the limit of ${MAX_DEPTH}`);
    spend(CONTAINER_BYTES + name.length);
    hasRoot = true;
    if (text[position - 2] !== "/") open.push(name);
  }

  for (;;) {
    if (open.length === 0) skip(/\s*/y);
    const start = text.indexOf("<", position);
    if (open.length === 0 && position < text.length && start !== position) {
      fail("there is text outside the root element");
    }
    if (start > position) spend(start - position);
    position = start < 0 ? text.length : start;
    if (start < 0) break;
    if (skip(TAG_START)) finishTag(start);
    else skipSection();
  }
  if (open.length > 0) fail(`${quoted(open.at(-1)!)} is never closed`);
  if (!hasRoot) fail("there is no element");
  return kept + text.slice(keptUpTo);
}
