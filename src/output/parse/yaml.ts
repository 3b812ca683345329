// The library builds the tree. It is turned into values here, because the library's own way rounds
// large numbers, makes dates and sets, and takes quadratic time over keys and aliases.
import { isTable, setOwn } from "../../core/data.ts";
import { quoted } from "../../core/text.ts";
import { MAX_DEPTH } from "../json_value.ts";
import { sizeOf, tooDeep } from "../size.ts";
import { CUT_RECORD, type Parser, type ParserOptions } from "./parser.ts";
import {
  isAlias,
  isMap,
  isScalar,
  parseAllDocuments,
  type ParsedNode,
  type Scalar,
  withLineFeeds,
} from "./yaml_library.ts";

const CORE_TAG = /^(?:!|tag:yaml\.org,2002:(?:str|int|float|bool|null|map|seq))$/;
/** About what an empty object or a number takes. */
const NODE_SIZE = 48;
/** How many values a document may have beyond one for each character of the output. */
const MAX_ALIASED_VALUES = 100_000;
/** The library's tree takes about a kilobyte for each of these. */
const MAX_PARTS = 300_000;

/** A number that JSON cannot hold, or that YAML 1.1 and 1.2 read differently (`0644`), stays text. */
function scalarValue({ value, source }: Scalar.Parsed): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value : source;
  if (typeof value !== "bigint") return value;
  if (/^[-+]?0\d/.test(source)) return source;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

function documentValue(root: ParsedNode | null, text: string, options: ParserOptions): unknown {
  const anchors = new Map<string, ParsedNode>();
  const targets = new Map<ParsedNode, ParsedNode>();
  const seen = new Set<ParsedNode>();
  let room = text.length + MAX_ALIASED_VALUES;

  function resolved(node: ParsedNode): ParsedNode {
    if (!isAlias(node)) {
      // Reading an anchored node again, through an alias, must not bring back older anchors.
      if (node.anchor && !seen.has(node)) anchors.set(node.anchor, node), seen.add(node);
      return node;
    }
    const target = targets.get(node) ?? anchors.get(node.source);
    if (!target) throw fault(text, node.range[0], `${quoted(`*${node.source}`)} has no anchor`);
    targets.set(node, target);
    return target;
  }

  function mapValue(pairs: { key: ParsedNode; value: ParsedNode | null }[], depth: number) {
    const object = {};
    const merged: unknown[] = [];
    for (const pair of pairs) {
      const key = resolved(pair.key);
      if (!isScalar(key)) throw fault(text, key.range[0], "a key is a list or a map");
      const value = valueOf(pair.value, depth + 1);
      options.spend(sizeOf(key.source));
      if (key.type === "PLAIN" && key.source === "<<" && [value].flat().every(isTable)) {
        merged.push(value);
      } else if (Object.hasOwn(object, key.source)) {
        throw fault(text, key.range[0], `the key ${quoted(key.source)} is repeated`);
      } else setOwn(object, key.source, value);
    }
    for (const [key, value] of merged.flat().flatMap((map) => Object.entries(map as object))) {
      if (!Object.hasOwn(object, key)) setOwn(object, key, value);
    }
    return object;
  }

  function valueOf(given: ParsedNode | null, depth: number): unknown {
    if (given === null) return null;
    if (room-- < 0) throw new Error(`its aliases add more than ${MAX_ALIASED_VALUES} values`);
    const node = resolved(given);
    if (node.tag && !CORE_TAG.test(node.tag)) {
      options.warn(`The YAML tag ${quoted(node.tag)} was left out, and its value kept as written.`);
    }
    options.spend(isScalar(node) ? sizeOf(node.source) : NODE_SIZE);
    if (isScalar(node)) return scalarValue(node);
    if (depth >= MAX_DEPTH) throw tooDeep();
    if (isMap(node)) return mapValue(node.items, depth);
    return "items" in node ? node.items.map((item) => valueOf(item, depth + 1)) : null;
  }

  return valueOf(root, 0);
}

function fault(text: string, offset: number, message: string): Error {
  return new Error(`line ${text.slice(0, offset).split("\n").length}: ${message}`);
}

/** Cut YAML often still parses, so only the documents before the last `---` can be trusted. */
function wholeDocuments(text: string): string {
  let end = 0;
  for (const { index } of text.matchAll(/^---(?=\s)/gm)) end = index;
  return text.slice(0, end);
}

function checkSize(text: string): void {
  const part = /[\n,[{]|[:?-][ \t]/g;
  for (let count = 1; part.test(text); count++) {
    if (count <= MAX_PARTS) continue;
    throw new Error(
      `it has more than ${MAX_PARTS} lines, keys and items; have the tool print less, or JSON`,
    );
  }
}

/** One document as its value, and several as a list. */
export const parseYaml: Parser = (whole, options) => {
  const text = withLineFeeds(options.truncated ? wholeDocuments(whole) : whole);
  checkSize(text);
  const documents = parseAllDocuments(text, {
    schema: "core",
    intAsBigInt: true,
    merge: false,
    resolveKnownTags: false,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "silent",
  });
  const values = [];
  for (const { errors: [error], contents } of documents) {
    if (error?.code === "RESOURCE_EXHAUSTION") throw tooDeep();
    if (error) throw fault(text, error.pos[0], error.message);
    const isEmpty = contents === null || contents.range[0] === contents.range[1];
    if (!isEmpty) values.push(documentValue(contents, text, options));
  }
  if (!options.truncated) return values.length > 1 ? values : values[0] ?? null;
  if (values.length === 0) throw new Error("its first document was cut at max_bytes");
  options.warn(CUT_RECORD);
  return values;
};
