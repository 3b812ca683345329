/** An operation's parameters as arguments, each in its style. */
import { JSON_TYPE } from "../../../backends/http/styles.ts";
import type { ArgDefinition } from "../../../core/args/keys.ts";
import { quoted } from "../../../core/text.ts";
import { mapForms, mapOrLeave } from "../fields.ts";
import { mapJson } from "../json_argument.ts";
import type { Mapping } from "../mapping.ts";
import { Inexpressible, listOf, type Node, nodeOf, resolved, textOf } from "../source.ts";
import type { Importing } from "./body.ts";
import { jsonMedia } from "./media.ts";

interface Parameter {
  readonly name: string;
  readonly location: string;
  readonly required: boolean;
  readonly style: string;
  readonly explode: boolean;
  readonly node: Node;
}

const STYLES = new Map([
  ["path", ["simple", "label", "matrix"]],
  ["query", ["form", "spaceDelimited", "pipeDelimited", "tabDelimited", "deepObject"]],
  ["header", ["simple"]],
  ["cookie", ["form"]],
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

/** The schema of a parameter that is JSON text. Any other document is given as its text. */
function jsonContent({ node }: Parameter): Node | undefined {
  const content = nodeOf(node.content);
  const type = jsonMedia(Object.keys(content));
  return type === undefined ? undefined : nodeOf(content[type]);
}

function mapParameter(parameter: Parameter, { read, levels }: Importing): Mapping {
  const { name, location, required, style, explode, node } = parameter;
  if (!STYLES.get(location)?.includes(style)) {
    throw new Inexpressible(`${quoted(location)} has no style ${quoted(style)}`);
  }
  const place = location === "header" || location === "cookie" ? location : "url";
  if (place !== "url" && !required) throw new Inexpressible(`a ${place} cannot be optional`);
  const { description, deprecated } = node;
  const json = jsonContent(parameter);
  const schema = json ? json.schema : node.content ? { type: "string" } : node.schema;
  const forms = read({ description, deprecated, allOf: [schema] });
  const spreads = location === "query" && (style === "deepObject" || style === "form" && explode);
  const mapping = json
    ? mapJson(forms, read, [name])
    : mapForms(forms, { read, place, path: [name], levels: spreads && levels > 1 ? 1 : 0 });
  if (location !== "cookie") return mapping;
  const fields = mapping.fields.map(({ path, definition }) => {
    if (definition.type === "json" || (definition.list && explode)) {
      throw new Inexpressible("a cookie cannot hold it in this style");
    }
    return { path, definition: { ...definition, ...definition.list && { join: "," } } };
  });
  return { ...mapping, fields };
}

function encodingOf(parameter: Parameter, arg: string, { type, list }: ArgDefinition): object {
  const { name, location, style, explode, node } = parameter;
  const allow_reserved = (location === "query" && node.allowReserved === true) || undefined;
  if (jsonContent(parameter)) return { content_type: JSON_TYPE, allow_reserved };
  const isNested = type === "json" || list;
  const isUsual = style === "form" && explode && type !== "json";
  const needsStyle = isNested ? !isUsual : style === "label" || style === "matrix";
  if (!needsStyle || location === "cookie") return { allow_reserved };
  return {
    style,
    explode: isNested && style !== "deepObject" ? explode : undefined,
    name: style === "matrix" && name !== arg ? name : undefined,
    allow_reserved,
  };
}

export function addParameter(parameter: Parameter, importing: Importing): void {
  const { name, location, required, style } = parameter;
  const { request, draft } = importing;
  const mapping = mapOrLeave([name], required, () => mapParameter(parameter, importing));
  for (const [arg, [, member], definition] of draft.declare(mapping, location)) {
    const key = member === undefined ? name : style === "form" ? member : `${name}[${member}]`;
    request.put(location, key, `{${arg}}`);
    request.encode(arg, encodingOf(parameter, arg, definition));
  }
}
