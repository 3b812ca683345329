/** A manifest in the making, and its text. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import { LIMITS } from "../../core/limits.ts";
import { guessKind } from "../guess_kind.ts";
import { tomlComment, tomlTable } from "../toml_text.ts";
import { describeClearing } from "./clearing.ts";
import { labelOf, type Mapping, type Path } from "./mapping.ts";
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
  readonly #args: [string, ArgDefinition][] = [];

  /** Declares a mapping's arguments, and gives each one's name with the path of its value. */
  declare(
    { fields, notes }: Mapping,
    origin: string,
  ): [name: string, path: Path, definition: ArgDefinition][] {
    for (const note of notes) this.notes.add(note);
    let room = LIMITS.args - this.#args.length -
      fields.filter(({ definition }) => definition.required).length;
    return fields.flatMap(({ path, definition }) => {
      if (!definition.required && room-- <= 0) {
        this.notes.add(`${labelOf(path)} is left out: a tool has at most ${LIMITS.args} arguments`);
        return [];
      }
      const name = claimArgName(this.#names, path, origin);
      const description = definition.description || `The value of ${labelOf(path)}`;
      this.#args.push([name, withSecrecy(name, { ...definition, description })]);
      return [[name, path, definition]];
    });
  }

  text(origin: string, tool: object, backend: readonly Section[], format: string): string {
    const comments = [`Imported from ${origin}`, ...[...this.notes].map((note) => `Note: ${note}`)];
    const sections: Section[] = [
      [["tool"], tool],
      ...this.#args.flatMap(([name, definition]) => argSections(name, definition)),
      ...backend,
      [["output"], { format }],
    ];
    const tables = sections.map(([path, keys]) => tomlTable(path, keys));
    return `${[comments.map(tomlComment).join("\n"), ...tables].join("\n\n")}\n`;
  }
}

function withSecrecy(name: string, definition: ArgDefinition): ArgDefinition {
  const isText = definition.type === "literal_text" || definition.type === "string";
  if (!definition.sensitive && !(isText && guessKind(name) === "secret")) return definition;
  const { allow_null: _, ...rules } = definition;
  return { ...rules, sensitive: true };
}

/** A schema gets a table of its own, and a line for each of its properties. */
function argSections(name: string, definition: ArgDefinition): Section[] {
  const { type, required, description: _, schema, ...rules } = definition;
  const description = describeClearing(definition);
  const { properties, ...keywords } = schema ?? {};
  return [
    [["args", name], { type, required: required || undefined, ...rules, description }],
    ...schema ? [[["args", name, "schema"], keywords] as const] : [],
    ...properties ? [[["args", name, "schema", "properties"], properties] as const] : [],
  ];
}

/** A table of the backend, unless it would be empty. */
export function subtable(path: readonly string[], entries: Iterable<[string, unknown]>): Section[] {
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
