import { XMLParser } from "fast-xml-parser";
import { setOwn } from "../../core/data.ts";
import { decodeEntity, ENTITIES } from "./entities.ts";
import { MAX_DEPTH } from "../json_value.ts";
import type { Parser } from "./parser.ts";
import { RESERVED_MARK, wellFormed } from "./xml_check.ts";

type Element = Record<string, unknown>;
/** The library's ordered form: `{ name: children, ":@": attributes }`, or `{ "#text": text }`. */
type Node = Record<string, unknown>;

const ATTRIBUTES = ":@";
const COMMENTS = /<!--[^]*?(?:-->|$)/g;
const BARE_DOCTYPE = /<!DOCTYPE\s+[\w.:-]+\s*>/;

const library = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  cdataPropName: "#cdata",
  parseTagValue: false,
  processEntities: false,
  trimValues: false,
  maxNestedTags: MAX_DEPTH,
  jPath: false,
  // Names such as `toString` are only ever set as own keys, so they need no renaming.
  onDangerousProperty: (name) => name,
});

function withoutDoctype(text: string, allowBare: boolean): string {
  if (!/<!(?:DOCTYPE|ENTITY)/i.test(text)) return text;
  const bare = BARE_DOCTYPE.exec(text);
  const rest = text.replace(BARE_DOCTYPE, (doctype) => doctype.replace(/[^\n]/g, ""));
  const inProlog = bare !== null && !/<[^?!]/.test(text.slice(0, bare.index).replace(COMMENTS, ""));
  const onlyBare = inProlog && !/<!(?:DOCTYPE|ENTITY)/i.test(rest);
  if (onlyBare && allowBare) return rest;
  throw new Error(
    "a DOCTYPE or ENTITY declaration is refused; allow_bare_doctype = true in [output] admits " +
      (onlyBare ? "this one" : "only the form <!DOCTYPE name>"),
  );
}

function decoded(text: string): string {
  return text.includes("&") ? text.replace(ENTITIES, decodeEntity) : text;
}

function toElement(children: Node[], attributes: unknown, lists: ReadonlySet<string>): Element {
  const element = (attributes ?? {}) as Element;
  for (const name in element) element[name] = decoded(element[name] as string);
  let text = "";
  for (const child of children) {
    for (const name in child) {
      if (name === "#text") text += decoded(child[name] as string);
      else if (name === "#cdata") text += (child[name] as Node[])[0]?.["#text"] ?? "";
      else if (name !== ATTRIBUTES) {
        const added = toElement(child[name] as Node[], child[ATTRIBUTES], lists);
        const key = name[0] === RESERVED_MARK ? name.slice(1) : name;
        const before = Object.hasOwn(element, key) ? element[key] : undefined;
        if (Array.isArray(before)) before.push(added);
        else setOwn(element, key, before ? [before, added] : lists.has(key) ? [added] : added);
      }
    }
  }
  text = text.trim();
  if (text !== "") element["#text"] = text;
  return element;
}

/** `{ <root's name>: element }`; an element holds `@attributes`, `#text` and children by name. */
export const parseXml: Parser = (whole, options) => {
  if (!/\S/.test(whole)) return { raw_output: "" };
  const text = withoutDoctype(whole, options.allow_bare_doctype ?? false);
  return toElement(
    library.parse(wellFormed(text, options.spend)),
    undefined,
    new Set(options.xml_arrays),
  );
};
