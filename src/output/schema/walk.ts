import { isTable, type JsonSchema, mapValues } from "../../core/data.ts";
import { branchesOf, typesOf } from "./keywords.ts";

/** Changes a value, given the types that the schema declares for its place. */
export type Retype = (value: unknown, types: ReadonlySet<string>) => unknown;

const ALTERNATIVES = ["allOf", "anyOf", "oneOf"];

/** All that a schema says about one place in a value. Children are worked out once, on demand. */
class Place {
  readonly types: ReadonlySet<string>;
  readonly #root: JsonSchema;
  readonly #schemas: JsonSchema[];
  readonly #names: ReadonlySet<string>;
  readonly #tupleLength: number;
  readonly #children = new Map<string | number | null, Place | undefined>();

  constructor(root: JsonSchema, schemas: JsonSchema[]) {
    const all = new Set(schemas);
    for (const schema of all) branchesOf(root, schema, ALTERNATIVES).forEach((b) => all.add(b));
    this.#root = root;
    this.#schemas = [...all];
    this.types = new Set(this.#schemas.flatMap(typesOf));
    this.#names = new Set(this.#schemas.flatMap((schema) => Object.keys(schema.properties ?? {})));
    this.#tupleLength = Math.max(...this.#schemas.map((schema) => tupleOf(schema).length));
  }

  child(key: string | number): Place | undefined {
    const shared = typeof key === "number"
      ? Math.min(key, this.#tupleLength)
      : this.#names.has(key)
      ? key
      : null;
    if (!this.#children.has(shared)) {
      const schemas = this.#schemas.map((schema) => childSchema(schema, key)).filter(isTable);
      this.#children.set(shared, schemas.length > 0 ? new Place(this.#root, schemas) : undefined);
    }
    return this.#children.get(shared);
  }
}

function tupleOf(schema: JsonSchema): readonly unknown[] {
  const tuple = schema.prefixItems ?? schema.items;
  return Array.isArray(tuple) ? tuple : [];
}

function childSchema(schema: JsonSchema, key: string | number): unknown {
  if (typeof key === "number") {
    return tupleOf(schema)[key] ??
      (Array.isArray(schema.items) ? schema.additionalItems : schema.items);
  }
  const properties = (schema.properties ?? {}) as JsonSchema;
  return Object.hasOwn(properties, key) ? properties[key] : schema.additionalProperties;
}

/** A copy of the value in which `retype` has seen each part that the schema describes. */
export function retypeBySchema(schema: JsonSchema, value: unknown, retype: Retype): unknown {
  function visit(part: unknown, place: Place | undefined): unknown {
    if (!place) return part;
    const typed = place.types.size > 0 ? retype(part, place.types) : part;
    if (Array.isArray(typed)) return typed.map((item, index) => visit(item, place.child(index)));
    return isTable(typed) ? mapValues(typed, (item, key) => visit(item, place.child(key))) : typed;
  }
  return visit(value, new Place(schema, [schema]));
}
