/** Which values become flat arguments, and which stay whole as JSON. */
import { isTable } from "../../core/data.ts";
import { isOnlyEmpty } from "./clearing.ts";
import { type Form, type FormReader, listedValues, said } from "./forms.ts";
import type { Node } from "./source.ts";
import type { Place } from "./text_argument.ts";

/** How deep in what kind of value a schema applies. */
export interface Level {
  readonly read: FormReader;
  readonly place: Place;
  /** How many more levels of objects may be flattened. */
  readonly levels: number;
  /** The objects' schemas on the way here. */
  readonly above?: readonly Node[];
  /** Set in a body, where "", [] and null are values. */
  readonly clears?: boolean;
}

export function isFile(form: Form): boolean {
  return said(form, "format").includes("binary") || said(form, "contentMediaType").length > 0;
}

/** Whether an object's keys are the caller's to choose. */
function isMap(form: Form): boolean {
  const extras = said(form, "additionalProperties");
  if (extras.includes(false)) return false;
  const hasKeys = said(form, "properties").some((table) => Object.keys(table ?? {}).length > 0);
  return !hasKeys || extras.some((extra) => isTable(extra) && Object.keys(extra).length > 0);
}

/** Whether a body is one value, since it has no fixed keys to make arguments of. */
export function isWholeValue(forms: readonly Form[]): boolean {
  const objects = forms.filter(({ type }) => type === "object");
  return objects.length === 0 || objects.some(isMap);
}

const isNested = ({ type }: Form): boolean => type === "object" || type === "array";

function isFlat(form: Form, { read, levels, above = [], place }: Level): boolean {
  // In a URL or a header, a value with no type can only be text.
  if (form.type === "any") return place !== "json" || isFile(form);
  if (!isNested(form)) return true;
  if (listedValues(form) || said(form, "prefixItems").length > 0) return false;
  if (form.type === "array") {
    const items = said(form, "items");
    return !items.some(Array.isArray) && read({ allOf: items })
      .every((item) => !isNested(item) && isFlat(item, { read, levels, place }));
  }
  const owners = form.schemas.filter((schema) => schema.properties);
  return levels > 0 && !isMap(form) && !owners.every((schema) => above.includes(schema));
}

/** A flat argument has one type, and in a body 3 is not "3". */
export function fitsFlat(forms: readonly Form[], at: Level): boolean {
  const types = new Set(forms.map(({ type }) => type));
  const isMixed = types.size > 1 && (at.clears || forms.some(isNested) || forms.some(isOnlyEmpty));
  return !isMixed && forms.every((form) => isFlat(form, at));
}
