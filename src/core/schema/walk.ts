import { isTable, type JsonSchema, mapValues } from "../data.ts";
import { compilePattern } from "../pattern.ts";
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
  readonly #hasPatterns: boolean;
  readonly #tupleLength: number;
  readonly #children = new Map<string | number | null, Place | undefined>();

  constructor(root: JsonSchema, schemas: JsonSchema[]) {
    const all = new Set(schemas);
    for (const schema of all) branchesOf(root, schema, ALTERNATIVES).forEach((b) => all.add(b));
    this.#root = root;
    this.#schemas = [...all];
    this.types = new Set(this.#schemas.flatMap(typesOf));
    this.#names = new Set(this.#schemas.flatMap((schema) => Object.keys(schema.properties ?? {})));
    this.#hasPatterns = this.#schemas.some((schema) => schema.patternProperties);
    this.#tupleLength = Math.max(...this.#schemas.map((schema) => tupleOf(schema).length));
  }

  child(key: string | number): Place | undefined {
    const shared = typeof key === "number"
      ? Math.min(key, this.#tupleLength)
      : this.#hasPatterns || this.#names.has(key)
      ? key
      : null;
    if (!this.#children.has(shared)) {
      const schemas = this.#schemas.flatMap((schema) => childSchemas(schema, key)).filter(isTable);
      this.#children.set(shared, schemas.length > 0 ? new Place(this.#root, schemas) : undefined);
    }
    return this.#children.get(shared);
  }
}

function tupleOf(schema: JsonSchema): readonly unknown[] {
  const tuple = schema.prefixItems ?? schema.items;
  return Array.isArray(tuple) ? tuple : [];
}

function childSchemas(schema: JsonSchema, key: string | number): unknown[] {
  if (typeof key === "number") {
    const rest = Array.isArray(schema.items) ? schema.additionalItems : schema.items;
    return [tupleOf(schema)[key] ?? rest];
  }
  const properties = (schema.properties ?? {}) as JsonSchema;
  const found = Object.entries(schema.patternProperties ?? {})
    .filter(([pattern]) => compilePattern(pattern).occursIn(key)).map(([, child]) => child);
  if (Object.hasOwn(properties, key)) found.push(properties[key]);
  return found.length > 0 ? found : [schema.additionalProperties];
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
