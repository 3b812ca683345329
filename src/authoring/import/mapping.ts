/** The arguments that stand for one value, and how they differ from its schema. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import { quoted } from "../../core/text.ts";
import { unite } from "./argument.ts";

/** The keys that lead to a value. */
export type Path = readonly string[];

export interface Field {
  readonly path: Path;
  readonly definition: ArgDefinition;
}

export interface Mapping {
  readonly fields: readonly Field[];
  readonly notes: readonly string[];
}

export function labelOf(path: Path): string {
  return path.length === 0 ? "the input" : quoted(path.join("."));
}

const withRequired = (field: Field, required: boolean): Field => ({
  ...field,
  definition: { ...field.definition, required },
});

/** The same value, now that it may be left out as a whole. */
export function optional({ fields, notes }: Mapping, path: Path): Mapping {
  const needed = fields.filter(({ definition }) => definition.required);
  const keys = needed.map((field) => labelOf(field.path)).join(", ");
  const lost = needed.length > 0 && fields.length > 1
    ? [`${labelOf(path)}: when given it needs ${keys}, which is not checked`]
    : [];
  return {
    fields: fields.map((field) => withRequired(field, false)),
    notes: [...notes, ...lost],
  };
}

/** Whether one JSON value cannot have both paths. */
function clash(a: Path, b: Path): boolean {
  const fork = a.findIndex((key, index) => key !== b[index]);
  return (fork === -1 || fork === b.length) && a.length !== b.length;
}

/** One mapping for the alternatives of a value, which were `total` before some proved too hard. */
export function mergeAlternatives(all: readonly Mapping[], total: number, path: Path): Mapping {
  // A plain value or list needs no compromise, so it wins over an object.
  const plain = all.filter(({ fields }) => fields[0]?.path.length === path.length);
  const chosen = plain.length > 0 ? plain : all;
  if (total === 1) return chosen[0]!;

  const partly = (at: Path): string => `${labelOf(at)} takes only some of its schema's forms`;
  const notes = chosen.flatMap((mapping) => mapping.notes);
  if (chosen.length < total) notes.push(partly(path));
  if (plain.length === 0 && chosen.length > 1) {
    notes.push(`${labelOf(path)}: which of its keys go together is not checked`);
  }
  const groups = new Map<string, Field[]>();
  for (const field of chosen.flatMap((mapping) => mapping.fields)) {
    const key = JSON.stringify(field.path);
    const rival = [...groups.values()].find(([first]) => clash(first!.path, field.path));
    if (rival) notes.push(partly(field.path));
    else groups.set(key, [...groups.get(key) ?? [], field]);
  }
  const fields = [...groups.values()].map((group) => {
    const { path } = group[0]!;
    const { definition, whole } = unite(group.map((field) => field.definition));
    if (!whole) notes.push(partly(path));
    const always = group.filter((field) => field.definition.required).length === chosen.length;
    return withRequired({ path, definition }, always);
  });
  return { fields, notes };
}
