/** A JSON Schema as flat arguments: the one mapping that both importers use. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import { own } from "../../core/data.ts";
import { LIMITS } from "../../core/limits.ts";
import { keywordsBeyondReach, scalarArgument } from "./argument.ts";
import { describeValue } from "./describe.ts";
import { type Form, type FormReader, listedValues, numbersSaid, said } from "./forms.ts";
import { labelOf, type Mapping, mergeAlternatives, optional, type Path } from "./mapping.ts";
import { attempt, expressible, Inexpressible, listOf, type Node, nodeOf } from "./source.ts";
import type { Place } from "./text_argument.ts";

/** Where in a value a schema applies. */
export interface Position {
  readonly read: FormReader;
  readonly place: Place;
  readonly path: Path;
  /** How many more levels of objects may be flattened. */
  readonly levels: number;
  /** The objects' schemas on the way here. */
  readonly above?: readonly Node[];
}

/** A list needs a bound, and few schemas give one. */
const DEFAULT_MAX_ITEMS = 1000;

function notesOn(path: Path, form: Form, unchecked: readonly string[]): string[] {
  return [...unchecked, ...keywordsBeyondReach(form)]
    .map((rule) => `${labelOf(path)}: ${rule} is not checked`);
}

function mapScalar(form: Form, { place, path }: Position): Mapping {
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
  if (said(form, "prefixItems").length > 0 || said(form, "items").some(Array.isArray)) {
    throw new Inexpressible("it is a tuple");
  }
  const least = Math.max(0, ...numbersSaid(form, "minItems"));
  const bounds = numbersSaid(form, "maxItems");
  const most = Math.min(bounds.length > 0 ? LIMITS.maxItems : DEFAULT_MAX_ITEMS, ...bounds);
  if (most < Math.max(least, 1)) throw new Inexpressible("its schema admits no items");

  const forms = read({ allOf: said(form, "items") });
  const scalars = forms.filter(({ type }) => type !== "object");
  if (scalars.length === 0 && forms.length > 0) {
    if (least > 1 || at.place !== "json" || at.levels === 0 || path.length === 0) {
      throw new Inexpressible("it is a list of objects");
    }
    const { fields, notes } = mapForms(forms, { ...at, path: [...path, 0] });
    const single = most > 1 ? [`${labelOf(path)} is a list of objects, and takes only one`] : [];
    return { fields, notes: [...single, ...notesOn(path, form, []), ...notes] };
  }
  const items = expressible(scalars, (item) => mapScalar(item, at));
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

/** Each property's schema. One that another part of an `allOf` forbids has the schema `false`. */
function propertiesOf(form: Form, required: readonly string[]): [string, Node][] {
  const names = said(form, "properties").flatMap((table) => Object.keys(nodeOf(table)));
  return [...new Set([...names, ...required])].map((name) => [name, {
    allOf: form.schemas.map((schema) =>
      own(nodeOf(schema.properties), name) ??
        (schema.patternProperties ? true : schema.additionalProperties)
    ),
  }]);
}

function mapObject(form: Form, at: Position): Mapping {
  const { path, levels, above = [] } = at;
  if (levels === 0) throw new Inexpressible("it is a nested object");
  const owners = form.schemas.filter((schema) => schema.properties);
  if (owners.length > 0 && owners.every((schema) => above.includes(schema))) {
    throw new Inexpressible("it contains itself");
  }
  const required = said(form, "required").flatMap(listOf).filter((key) => typeof key === "string");
  const inside = { ...at, levels: levels - 1, above: [...above, ...owners] };
  const properties = propertiesOf(form, required);
  const parts = properties.map(([name, schema]) =>
    mapMember(schema, required.includes(name), { ...inside, path: [...path, name] })
  );
  const fields = parts.flatMap((part) => part.fields);
  const extras = said(form, "additionalProperties");
  const open = !extras.includes(false) && (extras.length > 0 || owners.length === 0);
  if (fields.length === 0 && path.length > 0) {
    throw new Inexpressible(
      properties.length > 0 ? "none of its keys can be expressed" : "it is a free-form object",
    );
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
  if (listedValues(form)) throw new Inexpressible("it is one of a set of objects or lists");
  return form.type === "object" ? mapObject(form, at) : mapList(form, at);
}

/** The arguments for a value that must be given. */
export function mapForms(forms: readonly Form[], at: Position): Mapping {
  return mergeAlternatives(expressible(forms, (form) => mapForm(form, at)), forms.length, at.path);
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
export function mapInput(schema: unknown, read: FormReader, levels: number): Mapping {
  const forms = read(schema);
  const objects = forms.filter(({ type }) => type === "object");
  if (objects.length === 0) throw new Inexpressible("its schema does not describe an object");
  const mappings = expressible(
    objects,
    (form) => mapForm(form, { read, place: "json", path: [], levels }),
  );
  return mergeAlternatives(mappings, forms.length, []);
}
