// Generated values go through imported tools to a server, which reads them with parsers that share
// no code with toolclad: the runtime's own, and for styles the few lines here.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { openToolbox } from "../../../mod.ts";
import { openApiCandidates } from "../../../src/authoring/import/openapi/mod.ts";
import { saveManifests } from "../../../src/authoring/import/save.ts";
import { mockServer } from "../../support/mock_server.ts";
import { libraryProject } from "../../support/project.ts";
import { documentWith } from "./imported.ts";

const MARKS = [..."ab0 &=+%#?/,;.|[]{}\"'\\<>:@é😀", "%41", "{v}", "{_secret:x}", "--"];
const textWithout = (banned = "") =>
  fc.string({
    unit: fc.constantFrom(...MARKS.filter((m) => ![...banned].some((b) => m.includes(b)))),
    minLength: 1,
    maxLength: 6,
  });
const text = textWithout();
const listOf = (item) => fc.array(item, { minLength: 1, maxLength: 4 });
const mapOf = (key, value) =>
  fc.dictionary(key, value, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
const deepKey = textWithout("[]").map((key) => `k${key}`);
const deep = mapOf(deepKey, fc.oneof(text, listOf(text), listOf(mapOf(deepKey, text))));
const anyJson = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.integer(), fc.boolean(), fc.constantFrom(null, "", 0.5, "a\r\n\0")),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(text, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;

const STRING = { type: "string" };
const LIST = { type: "array", items: STRING };
const MAP = { type: "object", additionalProperties: STRING };
const FORM = "application/x-www-form-urlencoded";

const paired = (items: string[]) =>
  Object.fromEntries(items.flatMap((item, i) => i % 2 ? [] : [[item, items[i + 1]]]));
const pieces = (raw: string, mark: string) => raw.split(mark).map(decodeURIComponent);
const assigned = (raw: string, mark: string) =>
  Object.fromEntries(raw.split(mark).map((pair) => pieces(pair, "=")));

function unnested(pairs: Iterable<[string, string]>) {
  const top = {};
  for (const [key, value] of pairs) {
    const path = key.replaceAll("]", "").split("[");
    path.reduce(
      (at, step, i) =>
        at[step] ??= i === path.length - 1 ? value : /^\d+$/.test(path[i + 1]) ? [] : {},
      top,
    );
  }
  return top;
}

type Seen = { request: Request; query: URLSearchParams; raw: string; last: string };
type Row = [operation: object, values: fc.Arbitrary<unknown>, read: (seen: Seen) => unknown];

const parameter = (place: string, schema: object, more = {}) => ({
  parameters: [{ name: "v", in: place, required: true, schema, ...more }],
});
const inQuery = (schema, style, explode) => parameter("query", schema, { style, explode });
const inPath = (schema, style, explode) => parameter("path", schema, { style, explode });
const body = (type: string, schema: object, encoding?: object) => ({
  requestBody: { required: true, content: { [type]: { schema, encoding: { v: encoding } } } },
});
const field = (v: object) => ({ type: "object", required: ["v"], properties: { v } });
const formOf = ({ request }: Seen) => request.formData();
// A path refuses the dots that would climb, and a header holds only ASCII.
const step = textWithout(".");
const word = fc.stringMatching(/^[a-z][a-z\d:/@+%]{0,5}$/);

const ROWS: Record<string, Row> = {
  query: [inQuery(STRING), text, ({ query }) => query.get("v")],
  reserved: [
    parameter("query", STRING, { allowReserved: true }),
    text,
    ({ query }) => query.get("v"),
  ],
  repeated: [inQuery(LIST), listOf(text), ({ query }) => query.getAll("v")],
  commas: [inQuery(LIST, "form", false), listOf(text), ({ raw }) => pieces(raw.slice(2), ",")],
  comma_map: [
    inQuery(MAP, "form", false),
    mapOf(text, text),
    ({ raw }) => paired(pieces(raw.slice(2), ",")),
  ],
  spread: [
    inQuery(MAP, "form", true),
    mapOf(deepKey, text),
    ({ query }) => Object.fromEntries(query),
  ],
  spaces: [
    inQuery(LIST, "spaceDelimited"),
    listOf(textWithout(" ")),
    ({ query }) => query.get("v").split(" "),
  ],
  pipes: [
    inQuery(LIST, "pipeDelimited"),
    listOf(textWithout("|")),
    ({ query }) => query.get("v").split("|"),
  ],
  deep: [inQuery({ type: "object" }, "deepObject", true), deep, ({ query }) => unnested(query).v],
  content: [
    parameter("query", undefined, {
      content: { "application/json": { schema: { type: "object" } } },
    }),
    mapOf(text, anyJson),
    ({ query }) => JSON.parse(query.get("v")),
  ],
  path: [inPath(STRING), step, ({ last }) => decodeURIComponent(last)],
  simple: [inPath(LIST), listOf(step), ({ last }) => pieces(last, ",")],
  simple_map: [inPath(MAP, "simple", true), mapOf(step, step), ({ last }) => assigned(last, ",")],
  label: [
    inPath(LIST, "label", false),
    listOf(step.map((s) => `a${s}`)),
    ({ last }) => pieces(last.slice(1), ","),
  ],
  dotted: [
    inPath(LIST, "label", true),
    listOf(step.map((s) => `a${s}`)),
    ({ last }) => pieces(last.slice(1), "."),
  ],
  matrix: [inPath(LIST, "matrix", false), listOf(step), ({ last }) => pieces(last.slice(3), ",")],
  matrices: [
    inPath(LIST, "matrix", true),
    listOf(step),
    ({ last }) => pieces(last.slice(3), ";v="),
  ],
  matrix_map: [
    inPath(MAP, "matrix", true),
    mapOf(step, step),
    ({ last }) => assigned(last.slice(1), ";"),
  ],
  header: [
    parameter("header", LIST),
    listOf(word),
    ({ request }) => request.headers.get("v").split(","),
  ],
  header_map: [
    parameter("header", MAP),
    mapOf(word, word),
    ({ request }) => paired(request.headers.get("v").split(",")),
  ],
  cookie: [
    parameter("cookie", STRING),
    word,
    ({ request }) => request.headers.get("cookie").slice(2),
  ],
  json: [
    body("application/json", field({ type: "array" })),
    fc.array(anyJson),
    async ({ request }) => (await request.json()).v,
  ],
  json_text: [
    body("application/json", field(STRING)),
    text,
    async ({ request }) => (await request.json()).v,
  ],
  patch: [
    body("application/merge-patch+json", { type: "object" }),
    mapOf(text, anyJson),
    ({ request }) => request.json(),
  ],
  form: [body(FORM, field(STRING)), text, async (seen) => (await formOf(seen)).get("v")],
  form_list: [
    body(FORM, field(LIST)),
    listOf(text),
    async (seen) => (await formOf(seen)).getAll("v"),
  ],
  form_deep: [
    body(FORM, field({ type: "object" }), { style: "deepObject" }),
    deep,
    async (seen) => unnested(await formOf(seen)).v,
  ],
  form_json: [
    body(FORM, field({ type: "object" })),
    mapOf(text, anyJson),
    async (seen) => JSON.parse((await formOf(seen)).get("v")),
  ],
  form_map: [
    body(FORM, MAP),
    mapOf(deepKey, text),
    async (seen) => Object.fromEntries(await formOf(seen)),
  ],
  parts: [
    body("multipart/form-data", field(LIST)),
    listOf(text),
    async (seen) => (await formOf(seen)).getAll("v"),
  ],
  part_json: [
    body("multipart/form-data", field({ type: "object" })),
    mapOf(text, anyJson),
    async (seen) => JSON.parse((await formOf(seen)).get("v")),
  ],
  plain: [body("text/plain", STRING), text, ({ request }) => request.text()],
  xml: [body("application/xml", STRING), text, ({ request }) => request.text()],
  part_file: [
    body("multipart/form-data", field({ ...STRING, format: "binary" })),
    fc.uint8Array(),
    async (seen) => await (await formOf(seen)).get("v").bytes(),
  ],
  file: [body("application/octet-stream", {}), fc.uint8Array(), ({ request }) => request.bytes()],
};

Deno.test("property: each body type and parameter style arrives as it was given", async (t) => {
  using project = libraryProject({ "toolclad.toml": 'roots.workspace = "."' });
  let received: unknown;
  await using server = mockServer(async (request) => {
    const { pathname, search, searchParams: query } = new URL(request.url);
    const [, name, last] = pathname.split("/");
    received = await ROWS[name][2]({ request, query, raw: search.slice(1), last });
    return new Response("ok");
  });
  const paths = Object.entries(ROWS).map(([name, [operation]]) => [
    operation.parameters?.[0].in === "path" ? `/${name}/{v}` : `/${name}`,
    { post: { operationId: name, ...operation } },
  ]);
  const document = documentWith(Object.fromEntries(paths));
  const candidates = openApiCandidates(document, { baseUrl: new URL(server.origin) });
  assert.deepEqual(saveManifests(candidates, project.path("tools")).skipped, []);
  const toolbox = await openToolbox(project.dir);
  try {
    for (const [name, [operation, values]] of Object.entries(ROWS)) {
      const media = Object.values(operation.requestBody?.content ?? {})[0];
      const key = media && !media.schema.properties ? "body" : "v";
      const property = fc.asyncProperty(values, async (value) => {
        const isFile = value instanceof Uint8Array;
        if (isFile) project.write('a "b".bin', value);
        received = undefined;
        const args = { [key]: isFile ? 'a "b".bin' : value };
        assert.equal((await toolbox.call(name, args, { approve: true })).status, "success");
        assert.deepEqual(received, value);
      });
      await t.step(name, () => fc.assert(property, { seed: 22, numRuns: 30 }));
    }
  } finally {
    await toolbox.close();
  }
});
