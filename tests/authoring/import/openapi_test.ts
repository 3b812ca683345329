import assert from "node:assert/strict";
import { readDocument } from "../../../src/authoring/import/openapi/document.ts";
import { openApiCandidates } from "../../../src/authoring/import/openapi/mod.ts";
import { parseBaseUrl } from "../../../src/authoring/import/openapi/server.ts";
import { saveManifests } from "../../../src/authoring/import/save.ts";
import { nameFault } from "../../../src/core/mcp_names.ts";
import { tempProject } from "../../support/project.ts";
import { documentWith, imported, jsonBody } from "./imported.ts";

const string = { type: "string" };
const list = { type: "array", items: string };
const point = { type: "object", properties: { x: string, y: string } };
const tail = ({ url }) => decodeURIComponent(url.replace("https://api.example.com", ""));

Deno.test("parameters are sent in their styles", () => {
  const items = { p: ["a", "b"] };
  for (
    const [parameter, args, expected] of [
      [{ in: "query", schema: list }, items, "/x?p=a&p=b"],
      [{ in: "query", schema: list, explode: false }, items, "/x?p=a,b"],
      [{ in: "query", schema: list, style: "pipeDelimited" }, items, "/x?p=a|b"],
      [{ in: "query", schema: list, style: "spaceDelimited" }, items, "/x?p=a b"],
      [{ in: "query", schema: point }, { p_x: "1", p_y: "2" }, "/x?x=1&y=2"],
      [{ in: "query", schema: point, style: "deepObject" }, { p_y: "2" }, "/x?p[y]=2"],
      [{ in: "path", schema: list }, items, "/x/a,b"],
      [{ in: "path", schema: list, style: "label", explode: true }, items, "/x/.a.b"],
      [{ in: "path", schema: string, style: "matrix" }, { p: "a" }, "/x/;p=a"],
    ]
  ) {
    const path = parameter.in === "path" ? "/x/{p}" : "/x";
    const tool = imported({ parameters: [{ name: "p", ...parameter }] }, { path });
    assert.equal(tail(tool.send(args)), expected);
  }
});

Deno.test("a path's parameters are inherited, overridden and renamed", () => {
  const tool = imported({
    parameters: [
      { name: "pet-id", in: "query", schema: string },
      { name: "pet-id", in: "path", schema: { type: "integer" } },
      { name: "X-Trace", in: "header", required: true, schema: string },
      { name: "X-Maybe", in: "header", schema: string },
      { name: "sid", in: "cookie", required: true, schema: string },
    ],
  }, {
    path: "/pets/{pet-id}",
    item: { parameters: [{ name: "pet-id", in: "path", schema: string }, { $ref: "#/x-page" }] },
    "x-page": { name: "$page", in: "query", schema: string },
  });
  const args = { pet_id: 7, query_pet_id: "q", page: "2", x_trace: "t", sid: "s" };
  assert.equal(tail(tool.send(args)), "/pets/7?$page=2&pet-id=q");
  assert.deepEqual(tool.send(args).headers, { "X-Trace": "t", Cookie: "sid=s" });
  assert.ok(!tool.accepts({ ...args, pet_id: "x" }) && !tool.accepts({ ...args, sid: "a;b=c" }));
  assert.match(tool.notes, /'X-Maybe' is left out/);
});

Deno.test("security schemes become secrets that are named after the host", () => {
  const securitySchemes = {
    token: { type: "http", scheme: "Bearer" },
    login: { type: "http", scheme: "basic" },
    oauth: { type: "oauth2" },
    h: { type: "apiKey", in: "header", name: "X-Key" },
    q: { type: "apiKey", in: "query", name: "key" },
    c: { type: "apiKey", in: "cookie", name: "sid" },
    tls: { type: "mutualTLS" },
  };
  const rest = { components: { securitySchemes }, security: [{ token: [] }] };
  const sent = (security, options) => imported({ security }, { ...rest, options }).send();
  assert.equal(sent().headers.Authorization, "Bearer <api_example_com_token>");
  assert.equal(sent([{ login: [] }]).headers.Authorization, "Basic <api_example_com_login>");
  const lastResort = sent([{}, { tls: [] }, { oauth: [] }]);
  assert.equal(lastResort.headers.Authorization, "Bearer <api_example_com_oauth>");
  assert.deepEqual(sent([]).headers, {});
  assert.deepEqual(sent([{ h: [] }], { bearer: "own" }).headers, { Authorization: "Bearer <own>" });
  const keys = sent([{ h: [], q: [], c: [] }]);
  assert.equal(tail(keys), "/x?key=<api_example_com_q>");
  assert.deepEqual(keys.headers, {
    "X-Key": "<api_example_com_h>",
    Cookie: "sid=<api_example_com_c>",
  });
  assert.throws(() => sent([{ tls: [] }]), /security scheme 'tls'/);
});

Deno.test("the server is the nearest one, or the base URL", () => {
  const url = (servers, base) =>
    imported({ servers }, { options: { baseUrl: base && parseBaseUrl(base) } }).send().url;
  const variables = { region: { default: "eu" } };
  const regional = [{ url: "https://{region}.example.com/v1/", variables }];
  assert.equal(url(regional), "https://eu.example.com/v1/x");
  assert.equal(url(regional, "https://b.example"), "https://b.example/x");
  assert.equal(url([{ url: "/v2" }], "https://b.example"), "https://b.example/v2/x");
  assert.equal(url([{ url: "/v2" }], "https://b.example/v3"), "https://b.example/v3/x");
  assert.throws(() => url([{ url: "/v2" }]), /give --base-url/);
  assert.throws(() => url([{ url: "https://a.example/{_secret:x}" }]), /give --base-url/);
  for (const bad of ["ftp://a.example", "https://u:p@a.example", "https://a.example?x", "a"]) {
    assert.equal(parseBaseUrl(bad), undefined);
  }
});

Deno.test("a path can neither change the host nor name a secret", () => {
  assert.throws(() => imported({}, { path: ".other.example/x" }), /does not start with/);
  assert.throws(() => imported({}, { path: "/{_secret:x}" }), /undeclared parameter/);
  assert.equal(imported({}, { path: "/a b}" }).send().url, "https://api.example.com/a%20b%7D");
});

Deno.test("risk follows the method", () => {
  const facts = ["get", "post", "put", "patch", "delete"].map((method) => {
    const { tool } = imported({}, { method }).manifest;
    return [tool.risk_tier, tool.read_only, tool.destructive, tool.idempotent];
  });
  assert.deepEqual(facts, [
    ["low", true, false, true],
    ["medium", false, undefined, false],
    ["medium", false, true, true],
    ["medium", false, true, false],
    ["high", false, true, true],
  ]);
});

Deno.test("an operation that would lose its body is skipped, with the reason", () => {
  const patch = "application/merge-patch+json";
  const { headers } = imported({ requestBody: { content: { [patch]: { schema: point } } } }).send();
  assert.deepEqual(headers, { "Content-Type": patch });
  const mixed = { requestBody: { content: { "multipart/mixed": {} } } };
  assert.throws(() => imported(mixed), /its body: it is 'multipart\/mixed'/);
  assert.throws(() => imported(jsonBody({ $ref: "#/none" }, false)), /its body: .* leads nowhere/);
  assert.throws(() => imported(jsonBody(point, false), { method: "get" }), /GET sends none/);
});

Deno.test("tool names are unique, short, and safe to serve and to save", () => {
  const long = "a".repeat(80);
  const ids = [
    "getPet",
    "GET-pet",
    "toolclad_wait_job",
    "../../x",
    "CON",
    "日本",
    long,
    `${long}b`,
  ];
  const paths = Object.fromEntries(ids.map((id, n) => [`/${n}`, { get: { operationId: id } }]));
  const names = openApiCandidates(documentWith(paths)).map(({ name }) => name);
  const short = ["get_pet", "get_pet_2", "api_toolclad_wait_job", "x", "api_con", "get_5"];
  assert.deepEqual(names.slice(0, 6), short);
  assert.equal(new Set(names).size, ids.length);
  for (const name of names) assert.equal(nameFault(name), undefined);
});

Deno.test("nothing is overwritten, and nothing that would not load is written", () => {
  using project = tempProject({ "Get_A.clad.toml": "mine" });
  const paths = { "/a": { get: {}, trace: {} }, "/b": { $ref: "b.yaml" } };
  const report = saveManifests(openApiCandidates(documentWith(paths)), project.dir);
  assert.deepEqual(report.kept.map(({ file }) => file), [project.path("Get_A.clad.toml")]);
  assert.deepEqual(report.skipped.map(({ source }) => source), ["TRACE /a", "/b"]);
  assert.equal([...Deno.readDirSync(project.dir)].length, 1);
  assert.equal(Deno.readTextFileSync(project.path("Get_A.clad.toml")), "mine");
});

Deno.test("documents are read as people save them, and bad ones are named", async () => {
  using project = tempProject();
  const read = (content) => readDocument(project.write("spec", content));
  const yaml = "\ufeffopenapi: 3.0\r\na: &a {b: é}\r\nc: {<<: *a}\r\n";
  assert.deepEqual((await read(Buffer.from(yaml, "utf16le"))).c, { b: "é" });
  assert.equal((await read('\ufeff{"openapi": "3.1.1"}')).openapi, "3.1.1");
  await assert.rejects(read("swagger: '1.2'"), /'swagger' key 2\.0/);
  await assert.rejects(read("openapi: 3.2.0"), /3\.0 or 3\.1/);
  await assert.rejects(read("a: [b"), /cannot be read as JSON or YAML/);
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
  await assert.rejects(read(["a0: &a0 [x]", ...levels].join("\n")), /alias/);
});

Deno.test("a host with a hyphen does not get the secret of one with a dot", () => {
  const securitySchemes = { key: { type: "http", scheme: "bearer" } };
  const servers = [{ url: "https://api-example.com" }];
  const tool = imported({ security: [{ key: [] }], servers }, { components: { securitySchemes } });
  assert.equal(tool.send().headers.Authorization, "Bearer <api__example_com_key>");
});

Deno.test("a rule in quotes holds, and a bound that is no number is noted", () => {
  const tool = (maximum) =>
    imported({
      parameters: [{
        name: "n",
        in: "query",
        required: "true",
        schema: { type: "integer", maximum },
      }],
    }, { method: "GET" });
  assert.deepEqual([{ n: 10 }, { n: 11 }, {}].map(tool("10").accepts), [true, false, false]);
  assert.match(tool("n/a").notes, /'n': maximum, which is no number, is not checked/);
});

Deno.test("a path cannot climb out of the server's", () => {
  for (const path of ["/../admin", "/a/%2E./b", "/.."]) {
    assert.throws(() => imported({}, { path }), /climbs/);
  }
  assert.equal(tail(imported({}, { path: "/a..b/..c" }).send()), "/a..b/..c");
});

Deno.test("broken JSON is refused with its line", async () => {
  using project = tempProject({ "a.json": '{\n"openapi": "3.0.0",\n}' });
  await assert.rejects(readDocument(project.path("a.json")), /at line 3$/);
});
