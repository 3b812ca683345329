/** A TOML file that is edited by position, so that all but the edited keys stays as it is. */
import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { isTable, own } from "../../core/data.ts";
import { refusal } from "../../core/problems.ts";
import { parseToml } from "../../core/toml/parse.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import { tomlKey, tomlPair, tomlValue } from "../toml_text.ts";

const idOf = (path: KeyPath): string => JSON.stringify(path);

function indexPairs(
  body: readonly (AST.TOMLKeyValue | AST.TOMLTable)[],
  above: KeyPath,
  pairs: Map<string, AST.TOMLKeyValue>,
): void {
  for (const node of body) {
    const parts = node.key.keys.map((key) => key.type === "TOMLBare" ? key.name : key.value);
    const path = [...above, ...parts];
    if (node.type === "TOMLTable") {
      if (node.kind === "standard") indexPairs(node.body, path, pairs);
      continue;
    }
    pairs.set(idOf(path), node);
    if (node.value.type === "TOMLInlineTable") indexPairs(node.value.body, path, pairs);
  }
}

export class TomlDocument {
  readonly file: string;
  #text = "";
  #data: unknown;
  #pairs = new Map<string, AST.TOMLKeyValue>();

  constructor(text: string, file: string) {
    this.file = file;
    this.#load(text);
  }

  get text(): string {
    return this.#text;
  }

  get(path: KeyPath): unknown {
    return path.reduce((value, key) => isTable(value) ? own(value, key) : undefined, this.#data);
  }

  /** The keys of a table; none if something else is there. */
  keys(path: KeyPath): string[] {
    const value = this.get(path);
    return isTable(value) ? Object.keys(value) : [];
  }

  /** Changes a value, or adds the key after `beside`, a key of the same table. */
  set(path: KeyPath, value: unknown, beside?: string): void {
    const pair = this.#pair(path);
    if (pair) return this.#splice(...pair.value.range, tomlValue(value));
    const anchor = this.#pair([...path.slice(0, -1), beside!])!;
    const dots = this.#text.slice(anchor.range[0], anchor.key.keys.at(-1)!.range[0]);
    const added = `${dots}${tomlKey(path.at(-1)!)} = ${tomlValue(value)}`;
    const [, end] = anchor.range;
    if (anchor.parent.type === "TOMLInlineTable") return this.#splice(end, end, `, ${added}`);
    const lineEnd = end + /^[^\r\n]*/.exec(this.#text.slice(end))![0].length;
    this.#splice(lineEnd, lineEnd, `${this.#newLineAt(anchor)}${added}`);
  }

  /** Changes one item of a list. */
  setItem(path: KeyPath, index: number, value: unknown): void {
    const { elements } = this.#pair(path)!.value as AST.TOMLArray;
    this.#splice(...elements[index]!.range, tomlValue(value));
  }

  /** Puts another key and value in a key's place. */
  replace(path: KeyPath, key: string, value: unknown): void {
    const pair = this.#pair(path)!;
    const [start, end] = pair.key.keys.at(-1)!.range;
    const written = pair.parent.type === "TOMLInlineTable"
      ? tomlValue(value)
      : tomlPair(key, value).replace(/^.*? = /, "").replaceAll("\n", this.#newLineAt(pair));
    const equals = this.#text.slice(end, pair.value.range[0]);
    this.#splice(start, pair.range[1], `${tomlKey(key)}${equals}${written}`);
  }

  /** Removes a key, and its line unless a comment is on it. */
  remove(path: KeyPath): void {
    const { range: [start, end], parent } = this.#pair(path)!;
    const [before, after] = [this.#text.slice(0, start), this.#text.slice(end)];
    const lead = before.length - before.trimEnd().length;
    if (parent.type === "TOMLInlineTable") {
      const comma = /^\s*,[ \t]*/.exec(after)?.[0].length;
      if (comma) return this.#splice(start, end + comma, "");
      return this.#splice(before.trimEnd().endsWith(",") ? start - lead - 1 : start, end, "");
    }
    const [rest, lineEnd] = /^[ \t]*(\r\n?|\n|$)?/.exec(after)!;
    const indent = lineEnd === undefined ? 0 : this.#indentAt(start).length;
    this.#splice(start - indent, end + rest.length, "");
  }

  #pair(path: KeyPath): AST.TOMLKeyValue | undefined {
    return this.#pairs.get(idOf(path));
  }

  #indentAt(offset: number): string {
    let start = offset;
    while (/[ \t]/.test(this.#text[start - 1] ?? "")) start--;
    return this.#text.slice(start, offset);
  }

  /** The file's own line end, and the indent of a key. */
  #newLineAt({ range: [start] }: AST.TOMLKeyValue): string {
    return `${/\r\n?|\n/.exec(this.#text)?.[0] ?? "\n"}${this.#indentAt(start)}`;
  }

  #splice(start: number, end: number, text: string): void {
    this.#load(this.#text.slice(0, start) + text + this.#text.slice(end));
  }

  #load(text: string): void {
    const { file } = this;
    this.#data = parseToml({ text, file }, "invalid_manifest");
    this.#text = text;
    this.#pairs.clear();
    try {
      // A lone CR ends a line for the loader, and a line feed in its place moves nothing.
      const { body } = parseTOML(text.replace(/\r(?!\n)/g, "\n"), { tomlVersion: "1.1" });
      indexPairs(body[0].body, [], this.#pairs);
    } catch (thrown) {
      if (!(thrown instanceof ParseError)) throw thrown;
      const message = `invalid TOML: ${thrown.message}`;
      throw refusal("invalid_manifest", [{ message, file, line: thrown.lineNumber }]);
    }
  }
}
