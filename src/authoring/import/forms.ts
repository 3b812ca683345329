/** Unfolds a JSON Schema's references and combinators into the forms that a value may take. */
import { isTable, itemsOf, own } from "../../core/data.ts";
import { Inexpressible, listOf, type Node, nodeOf, target } from "./source.ts";

/** One type, and the schemas that a value of it must all satisfy. */
export interface Form {
  /** `any` when the schemas do not say. */
  readonly type: string;
  readonly schemas: readonly Node[];
  /** Whether the value, in any of its forms, may be null. */
  readonly nullable: boolean;
}

export interface FormReader {
  (schema: unknown): Form[];
  /** A reader of the same document, with a count of steps of its own. */
  afresh(): FormReader;
}

const MAX_FORMS = 128;
const MAX_DEPTH = 64;
// A few lines of references can stand for billions of schemas.
const MAX_STEPS = 50_000;

/** What each of a form's schemas says for a keyword. */
export function said({ schemas }: Pick<Form, "schemas">, keyword: string): unknown[] {
  return schemas.map((schema) => schema[keyword]).filter((value) => value !== undefined);
}

/** A number in quotes counts: to ignore it would drop a bound. */
export function numbersSaid(form: Form, keyword: string): number[] {
  return said(form, keyword)
    .map((value) => typeof value === "string" && value.trim() !== "" ? Number(value) : value)
    .filter((value): value is number => Number.isFinite(value));
}

/** The only values that `enum` and `const` leave, if either is used. */
export function listedValues(form: Pick<Form, "schemas">): unknown[] | undefined {
  const [first, ...others] = [
    ...said(form, "enum").map(listOf),
    ...said(form, "const").map((value) => [value]),
  ];
  return first?.filter((value) => others.every((other) => other.includes(value)));
}

function impliedTypes(schemas: readonly Node[]): string[] {
  const uses = (keyword: string): boolean => said({ schemas }, keyword).length > 0;
  const typeOf = (value: unknown): string => value === null ? "null" : typeof value;
  return listedValues({ schemas })?.map(typeOf) ??
    [uses("properties") || uses("required") ? "object" : uses("items") ? "array" : "any"];
}

function typesOf(schemas: readonly Node[]): string[] {
  const declared = said({ schemas }, "type").map((type) => itemsOf(type));
  if (declared.length === 0) return impliedTypes(schemas);
  return declared.flat().filter((type): type is string =>
    typeof type === "string" &&
    declared.every((types) =>
      types.includes(type) || type === "integer" && types.includes("number")
    )
  );
}

/** OpenAPI 3.1 names the type, 3.0 has `nullable`, and Swagger a customary extension. */
function admitsNull(schemas: readonly Node[]): boolean {
  return typesOf(schemas).includes("null") ||
    ["nullable", "x-nullable"].some((keyword) => said({ schemas }, keyword).includes(true));
}

/** Makes a reader for one tool's schemas. Null is not a form of its own. */
export function formReader(root: unknown): FormReader {
  let steps = 0;

  function unfold(schema: unknown, above: readonly Node[]): Node[][] {
    if (schema === false) return [];
    if (!isTable(schema)) return [[]];
    if (above.includes(schema)) throw new Inexpressible("its schema is defined by itself");
    if (++steps > MAX_STEPS || above.length > MAX_DEPTH) {
      throw new Inexpressible("its schema is too large to unfold");
    }
    const inner = (part: unknown): Node[][] => unfold(part, [...above, schema]);
    const referred = typeof schema.$ref === "string" ? [target(root, schema.$ref)] : [];
    const factors = [
      ...[...referred, ...listOf(schema.allOf)].map(inner),
      ...[schema.oneOf, schema.anyOf].filter(Array.isArray).map((parts) => parts.flatMap(inner)),
    ];
    return factors.reduce((product, factor) => {
      if (product.length * factor.length > MAX_FORMS) {
        throw new Inexpressible(`its schema has over ${MAX_FORMS} alternatives`);
      }
      return product.flatMap((left) => factor.map((right) => [...left, ...right]));
    }, [[schema]]);
  }

  const read = (schema: unknown): Form[] => {
    const choices = unfold(schema, []);
    const nullable = choices.some(admitsNull);
    return choices.flatMap((schemas) =>
      [...new Set(typesOf(schemas))].filter((type) => type !== "null")
        .map((type) => ({ type, schemas, nullable }))
    );
  };
  return Object.assign(read, { afresh: () => formReader(root) });
}

export function requiredOf(form: Form): string[] {
  return said(form, "required").flatMap(listOf).filter((key) => typeof key === "string");
}

/** Each property's schema. One that another part of an `allOf` forbids has the schema `false`. */
export function propertiesOf(form: Form, required: readonly string[]): [string, Node][] {
  const names = said(form, "properties").flatMap((table) => Object.keys(nodeOf(table)));
  return [...new Set([...names, ...required])].map((name) => [name, {
    allOf: form.schemas.map((schema) =>
      own(nodeOf(schema.properties), name) ??
        (schema.patternProperties ? true : schema.additionalProperties)
    ),
  }]);
}
