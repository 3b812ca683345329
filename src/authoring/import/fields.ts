/** A JSON Schema as arguments, flat where they can be: the one mapping that both importers use. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import { LIMITS } from "../../core/limits.ts";
import { keywordsBeyondReach, scalarArgument } from "./argument.ts";
import { isOnlyEmpty, withClearing } from "./clearing.ts";
import { describeValue } from "./describe.ts";
import { fitsFlat, isFile, type Level } from "./flatness.ts";
import {
  type Form,
  type FormReader,
  numbersSaid,
  propertiesOf,
  requiredOf,
  said,
} from "./forms.ts";
import { mapJson } from "./json_argument.ts";
import { labelOf, type Mapping, mergeAlternatives, optional, type Path } from "./mapping.ts";
import { attempt, expressible, Inexpressible, type Node } from "./source.ts";

/** Where in a value a schema applies. */
export interface Position extends Level {
  readonly path: Path;
  /** Set in a multipart form, whose own fields may be files. */
  readonly takesFiles?: boolean;
  /** Whether the object under this key of the whole may be flattened. */
  readonly flattens?: (key: string) => boolean;
}

/** A list needs a bound, and few schemas give one. */
const DEFAULT_MAX_ITEMS = 1000;

function notesOn(path: Path, form: Form, unchecked: readonly string[]): string[] {
  return [...unchecked, ...keywordsBeyondReach(form)]
    .map((rule) => `${labelOf(path)}: ${rule} is not checked`);
}

export function fileArgument(path: Path, description: string): Mapping {
  const rules = { root: "workspace", kind: "file", allow_any_name: true } as const;
  return {
    fields: [{ path, definition: { type: "path", ...rules, required: true, description } }],
    notes: [`${labelOf(path)} names a file in the root '${rules.root}'`],
  };
}

function mapScalar(form: Form, { place, path, takesFiles }: Position): Mapping {
  if (takesFiles && path.length === 1 && isFile(form)) {
    return fileArgument(path, describeValue(form));
  }
  const unchecked: string[] = [];
  const definition: ArgDefinition = {
    ...scalarArgument(form, place, unchecked),
    required: true,
    description: describeValue(form),
  };
  const notes = notesOn(path, form, unchecked);
  if (form.type === "any") notes.push(`${labelOf(path)} has no type, and is sent as text`);
  return { fields: [{ path, definition }], notes };
}

function mapList(form: Form, at: Position): Mapping {
  const { path, read } = at;
  const least = Math.max(0, ...numbersSaid(form, "minItems"));
  const bounds = numbersSaid(form, "maxItems");
  const most = Math.min(bounds.length > 0 ? LIMITS.maxItems : DEFAULT_MAX_ITEMS, ...bounds);
  if (most < Math.max(least, 1)) throw new Inexpressible("its schema admits no items");

  const forms = read({ allOf: said(form, "items") });
  const items = expressible(forms, (item) => mapScalar(item, at));
  const { fields: [item], notes } = mergeAlternatives(items, forms.length, path);
  const definition = {
    ...item!.definition,
    list: true,
    max_items: Math.floor(most),
    description: describeValue(form, item!.definition.description),
  };
  const unchecked = [
    ...least > 1 ? [`minItems ${least}`] : [],
    ...said(form, "uniqueItems").includes(true) ? ["uniqueItems"] : [],
  ];
  return { fields: [{ path, definition }], notes: [...notes, ...notesOn(path, form, unchecked)] };
}

function mapObject(form: Form, at: Position): Mapping {
  const { path, levels, above = [] } = at;
  const owners = form.schemas.filter((schema) => schema.properties);
  const required = requiredOf(form);
  const inside = { ...at, levels: levels - 1, above: [...above, ...owners] };
  const properties = propertiesOf(form, required);
  const parts = properties.map(([name, schema]) =>
    mapMember(schema, required.includes(name), {
      ...inside,
      path: [...path, name],
      ...path.length === 0 && at.flattens?.(name) === false && { levels: 0 },
    })
  );
  const fields = parts.flatMap((part) => part.fields);
  const extras = said(form, "additionalProperties");
  const open = !extras.includes(false) && (extras.length > 0 || owners.length === 0);
  if (fields.length === 0 && path.length > 0) {
    throw new Inexpressible("none of its keys can be expressed");
  }
  // A nested object is sent only with a key in it.
  const certain = path.length > 0 || fields.some(({ definition }) => definition.required) ? 1 : 0;
  const unchecked = [
    ...numbersSaid(form, "minProperties").filter((n) => n > certain)
      .map((n) => `minProperties ${n}`),
    ...numbersSaid(form, "maxProperties").filter((n) => n < properties.length)
      .map((n) => `maxProperties ${n}`),
  ];
  const notes = [...notesOn(path, form, unchecked), ...parts.flatMap((part) => part.notes)];
  if (open) notes.push(`${labelOf(path)} may have free-form keys, which cannot be sent`);
  return { fields, notes };
}

function mapForm(form: Form, at: Position): Mapping {
  if (form.type !== "object" && form.type !== "array") return mapScalar(form, at);
  return form.type === "object" ? mapObject(form, at) : mapList(form, at);
}

/** The arguments for a value that must be given. */
export function mapForms(forms: readonly Form[], at: Position): Mapping {
  const real = forms.some((form) => !isOnlyEmpty(form))
    ? forms.filter((f) => !isOnlyEmpty(f))
    : forms;
  const { fields, notes } = fitsFlat(forms, at)
    ? mergeAlternatives(expressible(real, (form) => mapForm(form, at)), real.length, at.path)
    : mapJson(forms, at.read, at.path);
  const isOwn = at.clears && fields[0]?.path.length === at.path.length;
  return { fields: isOwn ? [withClearing(fields[0]!, forms)] : fields, notes };
}

/** Maps what must be given, or else says why not. What is optional may be left out. */
export function mapOrLeave(path: Path, required: boolean, map: () => Mapping): Mapping {
  const mapping = attempt(map);
  const label = labelOf(path);
  if (mapping instanceof Inexpressible) {
    if (required) throw new Inexpressible(`${label} is required, but ${mapping.message}`);
    return { fields: [], notes: [`${label} is left out: ${mapping.message}`] };
  }
  if (!required) return optional(mapping, path);
  const { fields, notes } = mapping;
  if (fields.length === 0 || fields.some(({ definition }) => definition.required)) return mapping;
  return { fields, notes: [...notes, `${label}: it needs at least one key, which is not checked`] };
}

function mapMember(schema: Node, required: boolean, at: Position): Mapping {
  return mapOrLeave(at.path, required, () => {
    const forms = at.read(schema);
    // Such a property belongs to responses only, even where it is listed as required.
    const readOnly = forms.some((form) => said(form, "readOnly").includes(true));
    return readOnly ? { fields: [], notes: [] } : mapForms(forms, at);
  });
}

/** The arguments for a whole JSON object: a request's body, or a tool's input. */
export function mapInput(
  schema: unknown,
  read: FormReader,
  levels: number,
  how: Partial<Position> = {},
): Mapping {
  const forms = read(schema);
  const objects = forms.filter(({ type }) => type === "object");
  if (objects.length === 0) throw new Inexpressible("its schema does not describe an object");
  const mappings = expressible(
    objects,
    (form) => mapForm(form, { read, place: "json", path: [], levels, ...how }),
  );
  return mergeAlternatives(mappings, forms.length, []);
}
