/** An operation's body as arguments, and the keys of `[http]` that send it. */
import { FORM_TYPE, JSON_TYPE } from "../../../backends/http/styles.ts";
import { own } from "../../../core/data.ts";
import { quoted } from "../../../core/text.ts";
import { sentences } from "../describe.ts";
import type { Draft, Section } from "../draft.ts";
import { fileArgument, mapInput, type Position } from "../fields.ts";
import { isWholeValue } from "../flatness.ts";
import { type Form, type FormReader, said } from "../forms.ts";
import { mapJson } from "../json_argument.ts";
import { type Field, labelOf, type Mapping, type Path } from "../mapping.ts";
import { attempt, Inexpressible, type Node, nodeOf, textOf } from "../source.ts";
import { isExactMedia, isTextMedia, jsonMedia, mediaNamed, MULTIPART_TYPE } from "./media.ts";
import type { RequestParts } from "./request.ts";

/** One operation that is being imported. */
export interface Importing {
  readonly read: FormReader;
  readonly request: RequestParts;
  readonly draft: Draft;
  /** Objects within objects that get flat names. */
  readonly levels: number;
}

const WHOLE: Path = ["body"];
const MOST_TEXT_BYTES = 1_048_576;

/** The value in which each argument's placeholder stands at its path. */
function nested(args: readonly (readonly [string, Path])[]): unknown {
  const [name, [key] = []] = args[0] ?? [];
  if (name !== undefined && key === undefined) return `{${name}}`;
  const beneath = (step: string): unknown =>
    nested(args.filter(([, path]) => path[0] === step).map(([arg, path]) => [arg, path.slice(1)]));
  const keys = new Set(args.map(([, path]) => path[0]!));
  return Object.fromEntries([...keys].map((step) => [step, beneath(step)]));
}

/** Declares the one argument that is the whole body, and gives its placeholder. */
function declareWhole({ fields: [field], notes }: Mapping, body: Node, draft: Draft): string {
  const definition = {
    ...field!.definition,
    required: `${body.required}` === "true",
    description: sentences(body.description, field!.definition.description) || "The request's body",
  };
  return `{${draft.declare({ fields: [{ path: WHOLE, definition }], notes }, "request")[0]![0]}}`;
}

/** OpenAPI sends a form's objects as JSON, unless the field has a style. */
function encodingOf(declared: Node, type: string, isList: boolean, isMultipart: boolean): object {
  const contentType = textOf(declared.contentType);
  const content_type = contentType && isExactMedia(contentType) ? contentType : undefined;
  if (isMultipart) return { content_type };
  const { style, explode, allowReserved } = declared;
  if ((style ?? explode ?? allowReserved) === undefined) {
    return { content_type, style: !content_type && type === "json" ? "json" : undefined };
  }
  const isNested = type === "json" || isList;
  return {
    style: isNested ? textOf(style) ?? "form" : undefined,
    explode: isNested && style !== "deepObject" && typeof explode === "boolean"
      ? explode
      : undefined,
    allow_reserved: allowReserved === true || undefined,
  };
}

/** A form has only one way to write nothing, and servers take that for "clear it". */
function warnedOfEmpty({ path, definition }: Field): Field {
  const warning = definition.type === "json" && "An empty object or list may clear it.";
  return {
    path,
    definition: { ...definition, description: sentences(definition.description, warning) },
  };
}

/** In a merge patch, null removes any key, whatever the key's own schema says. */
function admittingNull(read: FormReader): FormReader {
  const nullable = (schema: unknown): Form[] =>
    read(schema).map((form) => ({ ...form, nullable: true }));
  return Object.assign(nullable, { afresh: () => admittingNull(read.afresh()) });
}

function addFields(key: string, body: Node, media: Node, importing: Importing): Section[] {
  const { read, request, draft, levels } = importing;
  const declared = (name: string): Node => nodeOf(own(nodeOf(media.encoding), name));
  const forms = read(media.schema);
  if (isWholeValue(forms)) {
    request.keys[key] = declareWhole(
      mapJson(forms.map((form) => ({ ...form, nullable: false })), read, WHOLE),
      body,
      draft,
    );
    return [];
  }
  const how: Partial<Position> = {
    clears: true,
    takesFiles: key === "multipart",
    flattens: (name) => key === "json" || (key === "form" && declared(name).style === "deepObject"),
  };
  const mapping = mapInput(media.schema, read, levels, how);
  if (mapping.fields.length === 0 && mapping.notes.length > 0) {
    throw new Inexpressible(mapping.notes[0]);
  }
  const fields = key === "form" ? mapping.fields.map(warnedOfEmpty) : mapping.fields;
  const args = draft.declare({ ...mapping, fields }, "body");
  for (const [arg, path, { type, list = false }] of key === "json" ? [] : args) {
    if (path.length > 1) continue;
    const types = textOf(declared(path[0]!).contentType);
    if (types && !isExactMedia(types)) {
      draft.notes.add(`${labelOf(path)} may be ${quoted(types)}; set one as its content_type`);
    }
    request.encode(arg, encodingOf(declared(path[0]!), type, list, key === "multipart"));
  }
  return [[["http", key], nested(args.map(([arg, path]) => [arg, path])) as object]];
}

function addRaw(
  type: string,
  forms: readonly Form[],
  body: Node,
  { request, draft }: Importing,
): void {
  const isText = isTextMedia(type) &&
    !forms.some((form) => said(form, "format").includes("binary"));
  const text = { type: "literal_text", multiline: true, max_length: MOST_TEXT_BYTES };
  const mapping = isText
    ? {
      fields: [{ path: WHOLE, definition: { ...text, description: `The body, as ${type}` } }],
      notes: [],
    }
    : fileArgument(WHOLE, "The file to send as the body");
  // A template has no way to leave its body out.
  const placeholder = declareWhole(mapping, isText ? { ...body, required: true } : body, draft);
  request.keys[isText ? "body_template" : "body_file"] = placeholder;
  if (isExactMedia(type)) request.put("header", "Content-Type", type);
  else if (isText) request.put("header", "Content-Type", "text/plain");
}

function addMedia(type: string, body: Node, importing: Importing): Section[] {
  const media = nodeOf(own(nodeOf(body.content), type));
  if (mediaNamed([type], FORM_TYPE)) return addFields("form", body, media, importing);
  if (mediaNamed([type], MULTIPART_TYPE)) return addFields("multipart", body, media, importing);
  if (/^multipart\//i.test(type)) throw new Inexpressible(`it is ${quoted(type)}`);
  const forms = importing.read(media.schema);
  const isFile = forms.some((form) => said(form, "format").includes("binary"));
  if (isFile || (!jsonMedia([type]) && type !== "*/*")) {
    addRaw(type, forms, body, importing);
    return [];
  }
  if (type !== JSON_TYPE && type !== "*/*") importing.request.put("header", "Content-Type", type);
  const read = /merge-patch/i.test(type) ? admittingNull(importing.read) : importing.read;
  return addFields("json", body, media, { ...importing, read });
}

function isEmpty({ content }: Node, read: FormReader): boolean {
  return Object.values(nodeOf(content)).every((media) =>
    read(nodeOf(media).schema).every((form) =>
      form.type === "object" && !isWholeValue([form]) &&
      said(form, "properties").every((table) => Object.keys(nodeOf(table)).length === 0)
    )
  );
}

/** Throws if the operation would lose its body. */
export function addBody(method: string, body: Node, importing: Importing): Section[] {
  const types = Object.keys(nodeOf(body.content));
  if (types.length === 0) return [];
  const sections = attempt(() => {
    if (method === "get" || method === "head") {
      if (isEmpty(body, importing.read)) return [];
      throw new Inexpressible(`${method.toUpperCase()} sends none`);
    }
    const type = jsonMedia(types) ?? mediaNamed(types, MULTIPART_TYPE) ??
      mediaNamed(types, FORM_TYPE) ?? mediaNamed(types, "*/*") ?? types[0]!;
    return addMedia(type, body, importing);
  });
  if (sections instanceof Inexpressible) throw new Inexpressible(`its body: ${sections.message}`);
  return sections;
}
