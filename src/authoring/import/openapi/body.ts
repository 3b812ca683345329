/** An operation's JSON body as arguments and `[http.json]`, and what it answers with. */
import { own } from "../../../core/data.ts";
import { quoted } from "../../../core/text.ts";
import type { Draft, Section } from "../draft.ts";
import { mapInput } from "../fields.ts";
import type { FormReader } from "../forms.ts";
import type { Mapping, Path } from "../mapping.ts";
import { attempt, Inexpressible, type Node, nodeOf, resolved } from "../source.ts";
import type { RequestParts } from "./request.ts";

const JSON_TYPE = "application/json";
const JSON_MEDIA = /^application\/(?:[\w.+-]+\+)?json(?: *;[\w =.;-]*)?$/i;
/** Objects within objects, past which flat names stop being readable. */
const MAX_LEVELS = 5;

function jsonMedia(types: readonly string[]): string | undefined {
  return types.includes(JSON_TYPE) ? JSON_TYPE : types.find((type) => JSON_MEDIA.test(type));
}

/** The value in which each argument's placeholder stands at its path. */
function nested(args: readonly (readonly [string, Path])[]): unknown {
  const [name, [key] = []] = args[0] ?? [];
  if (name !== undefined && key === undefined) return `{${name}}`;
  const beneath = (step: Path[number]): unknown =>
    nested(args.filter(([, path]) => path[0] === step).map(([arg, path]) => [arg, path.slice(1)]));
  if (key === 0) return [beneath(0)];
  const keys = new Set(args.map(([, path]) => path[0]!));
  return Object.fromEntries([...keys].map((step) => [step, beneath(step)]));
}

function mapBody(method: string, schema: unknown, read: FormReader): Mapping {
  if (method === "get" || method === "head") {
    throw new Inexpressible(`${method.toUpperCase()} sends none`);
  }
  const mapping = mapInput(schema, read, MAX_LEVELS);
  if (mapping.fields.length > 0 || mapping.notes.length === 0) return mapping;
  throw new Inexpressible(mapping.notes[0]);
}

export function addBody(
  method: string,
  body: Node,
  read: FormReader,
  request: RequestParts,
  draft: Draft,
): Section[] {
  const content = nodeOf(body.content);
  const types = Object.keys(content);
  if (types.length === 0) return [];
  const media = jsonMedia(types) ?? types.find((type) => type === "*/*");
  if (!media) throw new Inexpressible(`its body is ${quoted(types[0]!)}, and not JSON`);
  const mapping = attempt(() => mapBody(method, nodeOf(own(content, media)).schema, read));
  if (mapping instanceof Inexpressible) {
    if (body.required === true || body.required === "true") {
      throw new Inexpressible(`its body: ${mapping.message}`);
    }
    draft.notes.add(`the body is left out: ${mapping.message}`);
    return [];
  }
  if (media !== JSON_TYPE && media !== "*/*") request.put("header", "Content-Type", media);
  return [[["http", "json"], nested(draft.declare(mapping, "body")) as object]];
}

/** The JSON type to ask for, if every successful answer that has a body can be JSON. */
export function acceptedJson(document: Node, operation: Node): string | undefined {
  const offers = Object.entries(nodeOf(operation.responses))
    .filter(([status]) => status.startsWith("2"))
    .map(([, response]) => attempt(() => resolved(document, response)))
    .map((response) => Object.keys(nodeOf(nodeOf(response).content)))
    .filter((types) => types.length > 0)
    .map(jsonMedia);
  return offers.includes(undefined) ? undefined : offers[0];
}
