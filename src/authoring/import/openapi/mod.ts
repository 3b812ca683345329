/** The operations of an OpenAPI document, as candidates. */
import { isTable } from "../../../core/data.ts";
import { quoted } from "../../../core/text.ts";
import { sentences } from "../describe.ts";
import { type Candidate, type Draft, subtable } from "../draft.ts";
import { formReader } from "../forms.ts";
import { claimToolName, snakeCase } from "../names.ts";
import { attempt, Inexpressible, type Node, nodeOf, resolved, textOf } from "../source.ts";
import { answersOf } from "./answers.ts";
import { addBody } from "./body.ts";
import { addParameter, parametersOf } from "./parameters.ts";
import { RequestParts } from "./request.ts";
import { bearerCredential, credentialsFor } from "./security.ts";
import { serverUrl } from "./server.ts";

export interface OpenApiOptions {
  readonly baseUrl?: URL | undefined;
  /** A secret to send as a bearer token, whatever the document asks for. */
  readonly bearer?: string | undefined;
  /** Sends no secret, for a server that knows the caller by its certificate or its socket. */
  readonly noAuth?: boolean | undefined;
  /** Makes each nested object one `json` argument. */
  readonly jsonObjects?: boolean | undefined;
}

interface Operation {
  readonly document: Node;
  readonly path: string;
  readonly item: Node;
  readonly method: string;
  readonly node: Node;
}

/** Objects within objects, past which flat names stop being readable. */
const MAX_LEVELS = 5;
const RETRIES = 2;

const SAFE = { risk_tier: "low", read_only: true, destructive: false, idempotent: true };
const WRITES = { risk_tier: "medium", read_only: false };
const FACTS = new Map<string, object>([
  ["get", SAFE],
  ["head", SAFE],
  ["options", SAFE],
  ["trace", SAFE],
  // A POST may do anything, so nothing is claimed about what it destroys.
  ["post", { ...WRITES, idempotent: false }],
  ["put", { ...WRITES, destructive: true, idempotent: true }],
  ["patch", { ...WRITES, destructive: true, idempotent: false }],
  ["delete", { ...WRITES, risk_tier: "high", destructive: true, idempotent: true }],
]);

const routeOf = ({ method, path }: Operation): string => `${method.toUpperCase()} ${path}`;

function manifestText(
  operation: Operation,
  name: string,
  { baseUrl, bearer, noAuth, jsonObjects }: OpenApiOptions,
  draft: Draft,
): string {
  const { document, path, item, method, node } = operation;
  const server = serverUrl([node, item, document], baseUrl);
  const request = new RequestParts();
  const credentials = noAuth
    ? []
    : bearer === undefined
    ? credentialsFor(document, node, server)
    : [bearerCredential(bearer)];
  for (const { location, key, lead, ...secret } of credentials) {
    request.put(location, key, `${lead}{_secret:${secret.name}}`);
    draft.secrets.push(secret);
  }
  if (credentials.length > 0 && server.protocol === "http:") {
    draft.notes.add("its secret is sent unencrypted, over http");
  }
  if (!baseUrl && (node.servers ?? item.servers)) {
    draft.notes.add(`it has a server of its own, ${server.origin}`);
  }

  const levels = jsonObjects ? 1 : MAX_LEVELS;
  const importing = { read: formReader(document), request, draft, levels };
  const parameters = parametersOf(document, [item, node]).filter(({ location, name }) =>
    location === "path" ? path.includes(`{${name}}`) : !request.has(location, name)
  );
  for (const parameter of parameters) addParameter(parameter, importing);
  const body = addBody(method, resolved(document, node.requestBody), importing);
  const { format, accept, keys } = answersOf(document, node);
  if (accept) request.put("header", "Accept", accept);
  const retries = method === "get" || method === "head" ? RETRIES : undefined;

  const description = sentences(
    node.deprecated === true && "Deprecated",
    textOf(node.summary) ?? item.summary,
    textOf(node.description)?.trim().split(/\n\s*\n/)[0],
  );
  const url = server.href.replace(/\/+$/, "") + request.fillPath(path);
  return draft.text(
    `the OpenAPI operation ${quoted(routeOf(operation))}`,
    { name, description: description || routeOf(operation), ...FACTS.get(method) },
    [
      [["http"], { method: method.toUpperCase(), url, ...request.keys, ...keys, retries }],
      ...subtable(["http", "headers"], request.headers()),
      ...subtable(["http", "query"], request.query),
      ...body,
      ...subtable(["http", "encoding"], request.encodings),
    ],
    format,
  );
}

export function openApiCandidates(document: Node, options: OpenApiOptions = {}): Candidate[] {
  const taken = new Set<string>();
  const paths = Object.entries(nodeOf(document.paths)).filter(([path]) => !path.startsWith("x-"));
  return paths.flatMap(([path, value]): Candidate[] => {
    const item = attempt(() => resolved(document, value));
    if (item instanceof Inexpressible) {
      const write = (): never => {
        throw item;
      };
      return [{ name: claimToolName(taken, path), source: path, write }];
    }
    return Object.entries(item).flatMap(([key, node]) => {
      const method = key.toLowerCase();
      if (!FACTS.has(method) || !isTable(node)) return [];
      const operation = { document, path, item, method, node };
      const source = textOf(node.operationId) ?? routeOf(operation);
      const name = claimToolName(taken, snakeCase(source) || routeOf(operation));
      return [{ name, source, write: (draft) => manifestText(operation, name, options, draft) }];
    });
  });
}
