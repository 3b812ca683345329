import assert from "node:assert/strict";
import { generateMcpSchema } from "../../../mod.ts";
import { Draft } from "../../../src/authoring/import/draft.ts";
import { openApiCandidates } from "../../../src/authoring/import/openapi/mod.ts";
import { fromSwagger } from "../../../src/authoring/import/openapi/swagger.ts";
import { compileManifest } from "../../../src/manifest/compile.ts";
import { imported, jsonBody } from "./imported.ts";

const string = { type: "string" };
const object = (properties, required = []) => ({ type: "object", properties, required });
const listOf = (items) => ({ type: "array", items });
const FORM = "application/x-www-form-urlencoded";
const bodyOf = (type, media) => ({ requestBody: { content: { [type]: media } } });

Deno.test("a body's fields can be cleared, as far as the API allows, and parameters cannot", () => {
  const tool = imported({
    parameters: [{ name: "q", in: "query", schema: { ...string, nullable: true } }],
    ...jsonBody(object({
      assignee: { ...string, nullable: true },
      labels: listOf(string),
      note: string,
      title: { ...string, minLength: 1 },
      count: { type: ["integer", "null"] },
    })),
  }, { method: "patch" });
  const cleared = { assignee: null, labels: [], note: "", count: null };
  const { body, url } = tool.send({ ...cleared, q: "", title: "" });
  assert.deepEqual([JSON.parse(body), url], [cleared, "https://api.example.com/x"]);
  assert.equal(tool.send({ note: null, labels: null, q: null }).body, "{}");
  const { assignee, labels, q } = generateMcpSchema(tool.manifest).inputSchema.properties;
  assert.deepEqual(assignee.type, ["string", "null"]);
  assert.match(assignee.description, /Sending "" or null clears it/);
  assert.match(labels.description, /Sending \[\] clears it/);
  assert.doesNotMatch(q.description, /clears/);
});

Deno.test("a body that is no object is the argument body, and a flag keeps objects whole", () => {
  const list = imported(jsonBody(listOf(object({ op: string }, ["op"]))));
  assert.equal(list.send({ body: [{ op: "a" }, { op: "b" }] }).body, '[{"op":"a"},{"op":"b"}]');
  assert.ok(!list.accepts({ body: [{}] }) && !list.accepts({}));
  assert.equal(imported(jsonBody({ type: "object" }, false)).send().body, undefined);
  assert.equal(imported(jsonBody(string)).send({ body: "[1]" }).body, '"[1]"');
  const nested = jsonBody(object({ author: object({ name: string }) }));
  assert.deepEqual(Object.keys(imported(nested).manifest.args), ["author_name"]);
  const whole = imported(nested, { options: { jsonObjects: true } });
  assert.equal(whole.send({ author: { name: "A" } }).body, '{"author":{"name":"A"}}');
});

Deno.test("a payment API's forms: empty ones, deep values, and an object or the empty string", () => {
  const empty = bodyOf(FORM, { schema: { ...object({}), additionalProperties: false } });
  assert.equal(imported(empty, { method: "get" }).send().body, undefined);
  assert.equal(imported(empty).send().body, "");
  const orEmpty = (schema) => ({ anyOf: [schema, { ...string, enum: [""] }] });
  const properties = {
    items: listOf(object({ price: string, quantity: { type: "integer" } })),
    metadata: orEmpty({ type: "object", additionalProperties: string }),
    limit: orEmpty({ type: "integer" }),
    expand: listOf(string),
    card: object({ number: string }),
  };
  const deep = { style: "deepObject", explode: true };
  const encoding = Object.fromEntries(Object.keys(properties).map((key) => [key, deep]));
  const tool = imported(bodyOf(FORM, { schema: object(properties), encoding }));
  const sent = (args) => decodeURIComponent(tool.send(args).body);
  assert.equal(
    sent({
      items: [{ price: "a" }, { quantity: 1 }],
      metadata: { k: "v" },
      expand: ["e"],
      card_number: "4",
    }),
    "items[0][price]=a&items[1][quantity]=1&metadata[k]=v&expand[0]=e&card[number]=4",
  );
  assert.equal(sent({ metadata: "", limit: "", expand: [] }), "metadata=&limit=&expand=");
  assert.equal(sent({ limit: "7", metadata: '{"k":"v"}' }), "metadata[k]=v&limit=7");
  assert.ok(!tool.accepts({ metadata: "text" }));
  assert.deepEqual([tool.notes, tool.send().headers], ["", { "Content-Type": FORM }]);
});

Deno.test("of several kinds of patch, the one that takes an object is used", () => {
  const kinds = ["apply-patch+yaml", "json-patch+json", "merge-patch+json"];
  const content = Object.fromEntries(
    kinds.map((k) => [`application/${k}`, { schema: { type: "object" } }]),
  );
  const { headers, body } = imported({ requestBody: { content } }).send({ body: { a: null } });
  assert.deepEqual([headers["Content-Type"], body], ["application/merge-patch+json", '{"a":null}']);
});

Deno.test("separators are written as OpenAPI says, and allowReserved is honoured", () => {
  const query = (parameter, p) =>
    imported({ parameters: [{ name: "p", in: "query", ...parameter }] }).send({ p }).url.split(
      "?p=",
    )[1];
  assert.equal(query({ schema: listOf(string), explode: false }, ["a", "b,c"]), "a,b%2Cc");
  assert.equal(query({ schema: string }, "a/b:c"), "a%2Fb%3Ac");
  assert.equal(query({ schema: string, allowReserved: true }, "a/b:c&d#+%"), "a/b:c%26d%23%2B%25");
  const piped = { schema: listOf(string), style: "pipeDelimited" };
  assert.throws(() => query(piped, ["a|b"]), /'p' holds "\|", which separates/);
});

Deno.test("a large recursive schema is cut to a size that can be read, with a note", () => {
  const wide = (n) => Array.from({ length: 30 }, (_, k) => [`key${k}`, { $ref: `#/s/${n}` }]);
  const s = Array.from({ length: 12 }, (_, n) => object(Object.fromEntries(wide((n + 1) % 12))));
  const tool = imported(jsonBody(listOf({ $ref: "#/s/0" })), { s });
  assert.ok(JSON.stringify(tool.manifest.args.body.schema).length <= 4000);
  assert.match(tool.notes, /'body': its schema is cut/);
  assert.ok(tool.accepts({ body: [{ key0: { key1: { key2: {} } } }] }));
  assert.ok(!tool.accepts({ body: [{ key0: 1 }] }));
});

Deno.test("answers decide the format, the headers that are returned, and a redirect's status", () => {
  const manifest = (responses, method = "get") => imported({ responses }, { method }).manifest;
  const png = manifest({
    200: { content: { "image/png": {} }, headers: { Link: {}, "Set-Cookie": {} } },
  });
  assert.deepEqual([png.output.format, png.http.response_headers, png.http.retries], ["binary", [
    "link",
  ], 2]);
  const { http } = manifest({ 302: {}, 404: {} }, "post");
  assert.deepEqual([http.success_status, http.response_headers, http.retries], [[200, 302], [
    "location",
  ], undefined]);
});

Deno.test("Swagger 2: its server, security, lists, bodies and files", () => {
  const tags = { name: "tags", in: "query", type: "array", items: string };
  const [list, add, upload, broken] = openApiCandidates(fromSwagger({
    swagger: "2.0",
    host: "pets.example",
    basePath: "/v2",
    securityDefinitions: { login: { type: "basic" } },
    security: [{ login: [] }],
    parameters: { id: { name: "id", in: "path", type: "integer", required: true, minimum: 1 } },
    definitions: { Pet: object({ name: { ...string, "x-nullable": true } }) },
    paths: {
      "/pets/{id}": {
        parameters: [{ $ref: "#/parameters/id" }],
        get: {
          parameters: [tags, { ...tags, name: "more", collectionFormat: "multi" }],
          responses: { 200: { schema: { $ref: "#/definitions/Pet" } } },
        },
        put: { parameters: [{ name: "pet", in: "body", schema: { $ref: "#/definitions/Pet" } }] },
        post: { parameters: [{ name: "photo", in: "formData", type: "file", required: true }] },
        patch: { parameters: [{ $ref: "#/parameters/none" }] },
      },
    },
  })).map((candidate) => () => compileManifest(candidate.write(new Draft())).manifest);
  assert.equal(list().http.url, "https://pets.example/v2/pets/{id}");
  assert.equal(list().http.headers.Authorization, "Basic {_secret:pets_example_login}");
  assert.deepEqual(list().http.encoding, { tags: { style: "form", explode: false } });
  assert.deepEqual([list().args.id.min, list().output.format], [1, "json"]);
  assert.deepEqual([add().http.json, add().args.name.allow_null], [{ name: "{name}" }, true]);
  assert.deepEqual([upload().http.multipart, upload().args.photo.kind], [
    { photo: "{photo}" },
    "file",
  ]);
  assert.throws(broken, /leads nowhere/);
});

Deno.test("a form's field with no encoding is JSON only when it is an object or a list", () => {
  const v = { anyOf: [{ type: "integer" }, { type: "object" }, { ...string, enum: [""] }] };
  const tool = imported(bodyOf(FORM, { schema: object({ v }) }));
  const sent = ["", 7, { a: 1 }].map((v) => decodeURIComponent(tool.send({ v }).body));
  assert.deepEqual(sent, ["v=", "v=7", 'v={"a":1}']);
  assert.match(tool.manifest.args.v.description, /An empty object or list may clear it/);
  const schema = object({ v: { ...string, format: "binary" } });
  const encoding = { v: { contentType: "image/png, image/jpeg" } };
  assert.match(
    imported(bodyOf("multipart/form-data", { schema, encoding })).notes,
    /set one as its/,
  );
});

Deno.test("in a merge patch, null removes any key", () => {
  const schema = object({ title: string, meta: { type: "object", additionalProperties: string } });
  const tool = imported(bodyOf("application/merge-patch+json", { schema }));
  const patch = { title: null, meta: { a: null } };
  assert.deepEqual(JSON.parse(tool.send(patch).body), patch);
  assert.ok(!tool.accepts({ meta: { a: 1 } }));
});

Deno.test("a field with no type takes any value as it is", () => {
  const tool = imported(jsonBody(object({ v: {} }, ["v"])));
  for (const v of ["[WIP] fix it", '{"a":1}', "", null, { a: 1 }]) {
    assert.deepEqual(JSON.parse(tool.send({ v }).body), { v });
  }
});

Deno.test("a Swagger answer that is a file is binary", () => {
  const paths = { "/a": { get: { responses: { 200: { schema: { type: "file" } } } } } };
  const [get] = openApiCandidates(
    fromSwagger({ host: "a.example", produces: ["application/json"], paths }),
  );
  assert.equal(compileManifest(get.write(new Draft())).manifest.output.format, "binary");
});
