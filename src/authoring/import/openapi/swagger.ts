/** Swagger 2.0 in the shape of OpenAPI 3. Schemas stay where they are, so references still lead. */
import { FORM_TYPE } from "../../../backends/http/styles.ts";
import { isTable, mapValues } from "../../../core/data.ts";
import { attempt, Inexpressible, listOf, type Node, nodeOf, resolved, textOf } from "../source.ts";
import { MULTIPART_TYPE } from "./media.ts";

const COLLECTIONS = new Map<unknown, Node>([
  ["multi", { style: "form", explode: true }],
  ["ssv", { style: "spaceDelimited", explode: false }],
  ["tsv", { style: "tabDelimited", explode: false }],
  ["pipes", { style: "pipeDelimited", explode: false }],
]);

/** A parameter is its own schema, but for these keys. */
function schemaIn({ name: _, in: __, required: ___, ...schema }: Node): Node {
  return schema.type === "file" ? { ...schema, type: "string", format: "binary" } : schema;
}

function styleOf({ type, collectionFormat }: Node): Node {
  return type === "array" ? COLLECTIONS.get(collectionFormat) ?? { explode: false } : {};
}

function contentOf(types: readonly string[], media: Node): Node {
  return Object.fromEntries(types.map((type) => [type, media]));
}

function bodyOf(parameters: readonly Node[], consumes: readonly string[]): Node | undefined {
  const body = parameters.findLast((parameter) => parameter.in === "body");
  if (body) {
    const types = consumes.length > 0 ? consumes : ["application/json"];
    return { ...body, content: contentOf(types, { schema: body.schema }) };
  }
  const fields = parameters.filter((parameter) => parameter.in === "formData");
  if (fields.length === 0) return undefined;
  const byName = Object.fromEntries(fields.map((field) => [field.name, field]));
  const required = Object.keys(byName).filter((name) => `${byName[name].required}` === "true");
  const isMultipart = fields.some(({ type }) => type === "file") ||
    (consumes.includes(MULTIPART_TYPE) && !consumes.includes(FORM_TYPE));
  const media = {
    schema: { type: "object", required, properties: mapValues<Node, Node>(byName, schemaIn) },
    encoding: mapValues<Node, Node>(byName, styleOf),
  };
  return { content: contentOf([isMultipart ? MULTIPART_TYPE : FORM_TYPE], media) };
}

function serversOf(document: Node, schemes: unknown): Node[] {
  const [host, base = "/"] = [textOf(document.host), textOf(document.basePath)];
  const scheme = listOf(schemes).includes("http") && !listOf(schemes).includes("https")
    ? "http"
    : "https";
  return [{ url: host ? `${scheme}://${host}${base}` : base }];
}

function convertOperation(document: Node, item: Node, operation: Node): Node {
  const types = (key: string): string[] =>
    listOf(operation[key] ?? document[key]).flatMap((type) => textOf(type) ?? []);
  const all = [item, operation].flatMap((owner) => listOf(owner.parameters))
    .map((parameter) => resolved(document, parameter));
  const produces = types("produces");
  const responses = mapValues(nodeOf(operation.responses), (each) => {
    const { schema, headers } = nodeOf(attempt(() => resolved(document, each)));
    // A file is bytes, even where the whole document says that it produces JSON.
    const offered = nodeOf(schema).type === "file"
      ? ["application/octet-stream"]
      : produces.length > 0
      ? produces
      : ["application/json"];
    return { headers, content: schema === undefined ? {} : contentOf(offered, { schema }) };
  });
  return {
    ...operation,
    ...operation.schemes !== undefined && { servers: serversOf(document, operation.schemes) },
    parameters: all.filter((each) => each.in !== "body" && each.in !== "formData")
      .map((each) => ({ ...each, ...styleOf(each), schema: schemaIn(each) })),
    requestBody: bodyOf(all, types("consumes")),
    responses,
  };
}

function convertItem(document: Node, value: unknown): Node {
  const { parameters, ...item } = resolved(document, value);
  return mapValues(item, (operation) => {
    if (!isTable(operation)) return operation;
    const converted = attempt(() => convertOperation(document, { parameters }, operation));
    // The fault is met again, and reported, when this operation is imported.
    return converted instanceof Inexpressible
      ? { ...operation, parameters: [...listOf(parameters), ...listOf(operation.parameters)] }
      : converted;
  });
}

export function fromSwagger(document: Node): Node {
  const securitySchemes = mapValues(
    nodeOf(document.securityDefinitions),
    (scheme) => nodeOf(scheme).type === "basic" ? { type: "http", scheme: "basic" } : scheme,
  );
  const paths = mapValues(nodeOf(document.paths), (item) => {
    const converted = attempt(() => convertItem(document, item));
    return converted instanceof Inexpressible ? item : converted;
  });
  const servers = serversOf(document, document.schemes);
  return { ...document, servers, paths, components: { securitySchemes } };
}
