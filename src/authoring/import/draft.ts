/** A manifest in the making, and its text. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import { LIMITS } from "../../core/limits.ts";
import { guessKind } from "../guess_kind.ts";
import { tomlComment, tomlTable } from "../toml_text.ts";
import { keysOf, labelOf, type Mapping, type Path } from "./mapping.ts";
import { claimArgName } from "./names.ts";

/** A secret that manifests use, and what the operator must put in it. */
export interface Secret {
  readonly name: string;
  readonly holds: string;
}

export type Section = readonly [path: readonly string[], keys: object];

export class Draft {
  readonly notes = new Set<string>();
  readonly secrets: Secret[] = [];
  readonly #names = new Set<string>();
  readonly #args: Section[] = [];

  /** Declares a mapping's arguments, and gives each one's name with the path of its value. */
  declare({ fields, notes }: Mapping, origin: string): [name: string, path: Path][] {
    for (const note of notes) this.notes.add(note);
    let room = LIMITS.args - this.#args.length -
      fields.filter(({ definition }) => definition.required).length;
    return fields.flatMap(({ path, definition }) => {
      if (!definition.required && room-- <= 0) {
        this.notes.add(`${labelOf(path)} is left out: a tool has at most ${LIMITS.args} arguments`);
        return [];
      }
      const name = claimArgName(this.#names, keysOf(path), origin);
      const description = definition.description || `The value of ${labelOf(path)}`;
      this.#args.push([["args", name], argKeys(name, { ...definition, description })]);
      return [[name, path]];
    });
  }

  text(origin: string, tool: object, backend: readonly Section[], format: string): string {
    const comments = [`Imported from ${origin}`, ...[...this.notes].map((note) => `Note: ${note}`)];
    const sections: Section[] = [
      [["tool"], tool],
      ...this.#args,
      ...backend,
      [["output"], { format }],
    ];
    const tables = sections.map(([path, keys]) => tomlTable(path, keys));
    return `${[comments.map(tomlComment).join("\n"), ...tables].join("\n\n")}\n`;
  }
}

function argKeys(name: string, { type, required, description, ...rules }: ArgDefinition): object {
  const secret = guessKind(name) === "secret" && (type === "literal_text" || type === "string");
  return {
    type,
    required: required || undefined,
    ...rules,
    ...secret && { sensitive: true },
    description,
  };
}

/** A table of the backend, unless it would be empty. */
export function subtable(path: readonly string[], entries: Iterable<[string, string]>): Section[] {
  const pairs = [...entries];
  return pairs.length > 0 ? [[path, Object.fromEntries(pairs)]] : [];
}

/** An operation or a server's tool, which may become a manifest. */
export interface Candidate {
  /** The tool's name. */
  readonly name: string;
  /** What the source calls it. */
  readonly source: string;
  /** The manifest's text. Throws `Inexpressible`. */
  write(draft: Draft): string;
}
