/** A value that no flat argument can hold, as one `json` argument with a schema of readable size. */
import { isTable, type JsonSchema } from "../../core/data.ts";
import { describeValue } from "./describe.ts";
import {
  type Form,
  type FormReader,
  listedValues,
  numbersSaid,
  propertiesOf,
  requiredOf,
  said,
} from "./forms.ts";
import { labelOf, type Mapping, type Path } from "./mapping.ts";
import { boundsOf } from "./number_argument.ts";
import { wholeValuePattern } from "./pattern.ts";
import { attempt, Inexpressible, type Node } from "./source.ts";

/** The characters of schema that one argument, and that all of one tool's, may have. */
const MOST_IN_ONE = 4000;
const MOST_IN_ALL = 24_000;
const MOST_LEVELS = 10;
const MOST_NODES = 500;
const LONGEST_HINT = 120;

const room = new WeakMap<FormReader, number>();

/** One try at writing a schema out. */
interface Writing {
  readonly read: FormReader;
  readonly hints: boolean;
  nodes: number;
  /** Whether any part was left open, because it lay too deep or contains itself. */
  cut: boolean;
}

function counts(form: Form, noun: string): JsonSchema {
  const [least, most] = [`min${noun}`, `max${noun}`]
    .map((keyword) => numbersSaid(form, keyword).filter((n) => Number.isInteger(n) && n >= 0));
  return {
    ...least!.some(Boolean) && { [`min${noun}`]: Math.max(...least!) },
    ...most!.length > 0 && { [`max${noun}`]: Math.min(...most!) },
  };
}

function plainSchema(form: Form): JsonSchema {
  const listed = listedValues(form)?.filter((value) => typeof value !== "object");
  if (listed?.length) return { enum: [...new Set(listed)] };
  if (form.type === "string") {
    const [source] = said(form, "pattern").filter((text) => typeof text === "string");
    return { ...counts(form, "Length"), pattern: source && wholeValuePattern(source) };
  }
  const [minimum, maximum] = boundsOf(form)
    .map((bound) => Math.abs(bound) <= Number.MAX_SAFE_INTEGER ? bound : undefined);
  return form.type === "integer" || form.type === "number" ? { minimum, maximum } : {};
}

function objectSchema(form: Form, inner: (schema: unknown) => JsonSchema, w: Writing): JsonSchema {
  const required = requiredOf(form);
  const all = propertiesOf(form, required);
  const written = all.filter(([, schema]) =>
    !w.read(schema).some((each) => said(each, "readOnly").includes(true))
  );
  const needed = required.filter((name) => written.some(([key]) => key === name));
  const extras = said(form, "additionalProperties");
  const isTyped = extras.some(isTable) && said(form, "patternProperties").length === 0;
  const isClosed = extras.includes(false) && said(form, "patternProperties").length === 0;
  return {
    ...counts(form, "Properties"),
    ...needed.length > 0 && { required: [...new Set(needed)] },
    ...written.length > 0 &&
      { properties: Object.fromEntries(written.map(([key, schema]) => [key, inner(schema)])) },
    additionalProperties: isClosed
      ? false
      : isTyped && written.length === all.length
      ? inner({ allOf: extras })
      : undefined,
  };
}

function formSchema(form: Form, levels: number, above: readonly Node[], w: Writing): JsonSchema {
  if (++w.nodes > MOST_NODES) throw new Inexpressible("too large");
  const { type } = form;
  if (type !== "object" && type !== "array") {
    const isKnown = ["string", "integer", "number", "boolean"].includes(type);
    return isKnown ? { type, ...plainSchema(form) } : {};
  }
  const owners = form.schemas.filter((s) =>
    s.properties ?? s.items ?? isTable(s.additionalProperties)
  );
  if (owners.length > 0 && (levels === 0 || owners.every((schema) => above.includes(schema)))) {
    w.cut = true;
    return { type };
  }
  const inner = (schema: unknown): JsonSchema =>
    schemaOf(w.read(schema), levels - 1, [...above, ...owners], w);
  if (type === "object") return { type, ...objectSchema(form, inner, w) };
  const items = said(form, "items");
  const isTuple = said(form, "prefixItems").length > 0 || items.some(Array.isArray);
  return {
    type,
    ...counts(form, "Items"),
    ...items.length > 0 && !isTuple && { items: inner({ allOf: items }) },
  };
}

/** `oneOf` becomes `anyOf`: a cut schema could fit a value twice. */
function schemaOf(
  forms: readonly Form[],
  levels: number,
  above: readonly Node[],
  w: Writing,
): JsonSchema {
  const texts = forms.map((form) => JSON.stringify(formSchema(form, levels, above, w)));
  if (forms.some((form) => form.nullable)) texts.push('{"type":"null"}');
  const choices: JsonSchema[] = [...new Set(texts)].map((text) => JSON.parse(text));
  const schema = texts.includes("{}") ? {} : choices.length > 1 ? { anyOf: choices } : choices[0];
  const hint = w.hints && above.length > 0 && forms[0] &&
    describeValue(forms[0]).split(/(?<=\.) /)[0]!;
  return { ...schema, ...hint && hint.length <= LONGEST_HINT && { description: hint } };
}

/** The deepest schema that fits, with descriptions inside it if those fit too. */
function fitting(forms: readonly Form[], read: FormReader, limit: number): [JsonSchema, boolean] {
  const write = (levels: number, hints: boolean): [JsonSchema, boolean] | undefined => {
    const writing = { read: read.afresh(), hints, nodes: 0, cut: false };
    const schema = attempt(() => schemaOf(forms, levels, [], writing));
    if (schema instanceof Inexpressible) return undefined;
    return levels === 0 || JSON.stringify(schema).length <= limit
      ? [schema, writing.cut]
      : undefined;
  };
  let [best, levels] = [write(0, false) ?? [{}, true] as [JsonSchema, boolean], 0];
  for (
    let deeper;
    best[1] && levels < MOST_LEVELS && (deeper = write(levels + 1, false));
    levels++
  ) {
    best = deeper;
  }
  return write(levels, true) ?? best;
}

export function mapJson(forms: readonly Form[], read: FormReader, path: Path): Mapping {
  if (forms.length === 0) throw new Inexpressible("its schema admits no value");
  const left = room.get(read) ?? MOST_IN_ALL;
  const [schema, cut] = fitting(forms, read, Math.min(MOST_IN_ONE, left / 4));
  room.set(read, left - JSON.stringify(schema).length);
  const definition = {
    type: "json",
    required: true,
    ...Object.keys(schema).length > 0 && { schema },
    description: forms.map((form) => describeValue(form)).find(Boolean) ?? "",
  };
  const note = `${labelOf(path)}: its schema is cut, and what lies deeper is not checked`;
  return { fields: [{ path, definition }], notes: cut ? [note] : [] };
}
