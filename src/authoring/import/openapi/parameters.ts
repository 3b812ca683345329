/** An operation's parameters as arguments, each in its style. */
import { quoted } from "../../../core/text.ts";
import type { Draft } from "../draft.ts";
import { mapForms, mapOrLeave } from "../fields.ts";
import type { FormReader } from "../forms.ts";
import type { Field, Mapping } from "../mapping.ts";
import { Inexpressible, listOf, type Node, resolved, textOf } from "../source.ts";
import { percentEncoded, type RequestParts } from "./request.ts";

interface Parameter {
  readonly name: string;
  readonly location: string;
  readonly required: boolean;
  readonly style: string;
  readonly explode: boolean;
  readonly node: Node;
}

/** For each location and style, what separates the items of a list that is not exploded. */
const SEPARATORS = new Map([
  ["path simple", ","],
  ["path label", ","],
  ["path matrix", ","],
  ["query form", ","],
  ["query spaceDelimited", " "],
  ["query pipeDelimited", "|"],
  ["query deepObject", ","],
  ["header simple", ","],
  ["cookie form", ","],
]);

/** OpenAPI has other places for these, and says that a parameter with such a name is ignored. */
const IGNORED_HEADER = /^(?:accept|content-type|authorization)$/i;

function parameterOf(node: Node): Parameter {
  const [name, location] = [textOf(node.name), textOf(node.in)];
  if (!name || !location) throw new Inexpressible("one of its parameters lacks 'name' or 'in'");
  const style = textOf(node.style) ?? (["query", "cookie"].includes(location) ? "form" : "simple");
  const explode = typeof node.explode === "boolean" ? node.explode : style === "form";
  const required = location === "path" || node.required === true || node.required === "true";
  return { name, location, required, style, explode, node };
}

/** The parameters of `owners`, the later overriding. Those of the path keep their names first. */
export function parametersOf(document: Node, owners: readonly Node[]): Parameter[] {
  const all = owners.flatMap((owner) => listOf(owner.parameters))
    .map((parameter) => parameterOf(resolved(document, parameter)))
    .filter(({ name, location }) => location !== "header" || !IGNORED_HEADER.test(name));
  const keyOf = ({ name, location }: Parameter): string =>
    `${location} ${location === "header" ? name.toLowerCase() : name}`;
  const rank = ({ location, required }: Parameter): number =>
    location === "path" ? 0 : required ? 1 : 2;
  return [...new Map(all.map((one) => [keyOf(one), one])).values()]
    .sort((a, b) => rank(a) - rank(b));
}

function styled(field: Field, { location, style, explode }: Parameter): Field {
  const { path, definition } = field;
  if (!definition.list || (location === "query" && explode)) return field;
  if (path.length > 1 || (explode && (style === "matrix" || style === "form"))) {
    throw new Inexpressible(`a list cannot be sent in the ${location} in this style`);
  }
  const join = style === "label" && explode ? "." : SEPARATORS.get(`${location} ${style}`)!;
  return { path, definition: { ...definition, join } };
}

function mapParameter(parameter: Parameter, read: FormReader): Mapping {
  const { name, location, required, style, explode, node } = parameter;
  if (node.content !== undefined) throw new Inexpressible("it is a document inside a parameter");
  if (!SEPARATORS.has(`${location} ${style}`)) {
    throw new Inexpressible(`${quoted(location)} has no style ${quoted(style)}`);
  }
  const place = location === "header" || location === "cookie" ? location : "url";
  if (place !== "url" && !required) throw new Inexpressible(`a ${place} cannot be optional`);
  const spreads = location === "query" && (style === "deepObject" || style === "form" && explode);
  const { description, deprecated, schema } = node;
  const { fields, notes } = mapForms(
    read({ description, deprecated, allOf: [schema] }),
    { read, place, path: [name], levels: spreads ? 1 : 0 },
  );
  return { fields: fields.map((field) => styled(field, parameter)), notes };
}

export function addParameter(
  parameter: Parameter,
  read: FormReader,
  request: RequestParts,
  draft: Draft,
): void {
  const { name, location, required, style } = parameter;
  const mapping = mapOrLeave([name], required, () => mapParameter(parameter, read));
  const lead = style === "label" ? "." : style === "matrix" ? `;${percentEncoded(name)}=` : "";
  for (const [arg, [, member]] of draft.declare(mapping, location)) {
    const key = member === undefined ? name : style === "form" ? `${member}` : `${name}[${member}]`;
    request.put(location, key, `${lead}{${arg}}`);
  }
}
