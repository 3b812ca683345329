import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { execute, executeHttp } from "../../mod.ts";
import {
  argsToml,
  commandTool,
  httpToml,
  httpTool,
  refusesToLoad,
  rejects,
} from "../support/manifests.ts";
import { freePort, mockServer } from "../support/mock_server.ts";
import { eventually, libraryProject, withEnv } from "../support/project.ts";

const BEARER = 'headers = { Authorization = "Bearer {_secret:api_token}" }';

/** A body that gives a byte every `ms`, for ever. */
function dripping(ms: number) {
  let timer: number;
  return new Response(
    new ReadableStream({
      start: (controller) =>
        void (timer = setInterval(() => controller.enqueue(new Uint8Array([120])), ms)),
      cancel: () => clearInterval(timer),
    }),
  );
}

Deno.test("a server that never answers, or drips, meets one total deadline", async () => {
  using _project = libraryProject();
  await using mock = mockServer((request) =>
    request.url.endsWith("/drip")
      ? dripping(100)
      : new Promise((resolve) =>
        request.signal.addEventListener("abort", () => resolve(new Response()))
      )
  );
  const call = (path: string) =>
    execute(httpTool(mock.origin + path, { tool: "timeout_seconds = 2" }));
  const [silent, slow] = await Promise.all([call("/silent"), call("/drip")]);
  assert.deepEqual([silent.status, silent.error, slow.status], [
    "timeout",
    "timed out after 2 s",
    "timeout",
  ]);
  assert.match(String(slow.results.raw_output), /^x+$/);
});

Deno.test("an endless body stops at the cap, and a signal cancels", async () => {
  using _project = libraryProject();
  await using mock = mockServer(() => dripping(1));
  const capped = await execute(httpTool(mock.origin, { output: "max_bytes = 5" }));
  assert.deepEqual([capped.status, capped.results.raw_output, capped.output_truncated], [
    "success",
    "xxxxx",
    true,
  ]);
  const controller = new AbortController();
  const call = execute(httpTool(mock.origin), {}, { signal: controller.signal });
  await eventually(() => mock.requests.length === 2);
  controller.abort();
  assert.deepEqual([(await call).status, (await call).error], ["error", "the call was cancelled"]);
});

Deno.test("gzip is decoded and then capped, and may be empty", async () => {
  using _project = libraryProject();
  await using mock = mockServer(({ url }) =>
    new Response(url.endsWith("/empty") ? "" : gzipSync("a".repeat(1e6)), {
      headers: { "content-encoding": "gzip" },
    })
  );
  const large = await execute(httpTool(mock.origin, { output: "max_bytes = 10" }));
  assert.deepEqual([large.results.raw_output, large.output_truncated], ["a".repeat(10), true]);
  const empty = await execute(httpTool(`${mock.origin}/empty`));
  assert.deepEqual([empty.status, empty.results.raw_output], ["success", ""]);
});

Deno.test("a failed connection is an error envelope with the cause", async () => {
  using _project = libraryProject();
  const envelope = await executeHttp(httpTool(`http://127.0.0.1:${freePort()}/`));
  assert.equal(envelope.status, "error");
  assert.match(envelope.error!, /refused/);
  await rejects(executeHttp(commandTool(["echo"])), "not_executable", /\[http\]/);
});

Deno.test("an echoed bearer token is redacted in the envelope, the dry run and the stored file", async () => {
  using project = libraryProject({}, { TOOLCLAD_SECRET_API_TOKEN: "tok/en+1" });
  await using mock = mockServer((request) =>
    Response.json({ seen: request.headers.get("authorization") })
  );
  const manifest = httpTool(mock.origin, { http: BEARER, output: 'format = "json"' });
  const envelope = await execute(manifest);
  assert.equal(mock.requests[0].headers.get("authorization"), "Bearer tok/en+1");
  assert.deepEqual([envelope.results, envelope.redacted], [{ seen: "Bearer [redacted]" }, true]);
  assert.equal(
    Deno.readTextFileSync(`${project.evidence}/${envelope.scan_id}-probe/scan.json`),
    '{"seen":"Bearer [redacted]"}',
  );
  assert.deepEqual((await execute(manifest, {}, { dryRun: true })).http_headers, {
    Authorization: "Bearer [redacted]",
  });
});

Deno.test("secrets: the file wins, must be private, and is never quoted", async () => {
  using project = libraryProject();
  await using mock = mockServer();
  const manifest = httpTool(mock.origin, { http: BEARER });
  await rejects(execute(manifest), "missing_secret", /TOOLCLAD_SECRET_API_TOKEN/);
  const file = project.write("secrets.toml", 'api_token = "from-file"', 0o640);
  using _env = withEnv({ TOOLCLAD_SECRET_API_TOKEN: "from-env", TOOLCLAD_SECRETS_FILE: file });
  await rejects(execute(manifest), "invalid_config", /chmod 600/);
  Deno.chmodSync(file, 0o600);
  await execute(manifest);
  Deno.writeTextFileSync(file, 'other = "x"');
  await execute(manifest);
  assert.deepEqual(mock.requests.map(({ headers }) => headers.get("authorization")), [
    "Bearer from-file",
    "Bearer from-env",
  ]);
  for (const text of ["api_token = hunter2", 'api_token = "hunter2\\r\\nX: y"']) {
    Deno.writeTextFileSync(file, text);
    await assert.rejects(
      execute(manifest),
      (error: Error) => !JSON.stringify([error.message, error]).includes("hunter2"),
    );
  }
  assert.equal(mock.requests.length, 2);
});

Deno.test("success_status and error_status", async () => {
  using _project = libraryProject();
  await using mock = mockServer(({ url }) => new Response("", { status: Number(url.slice(-3)) }));
  const status = async (code: number, http: string) =>
    (await execute(httpTool(`${mock.origin}/${code}`, { http }))).status;
  assert.equal(await status(404, "success_status = [404]"), "success");
  assert.equal(await status(200, "success_status = [201]"), "error");
  assert.equal(await status(302, "success_status = [302]"), "success");
  assert.equal(await status(301, "success_status = [302]"), "redirect_blocked");
  assert.equal(await status(202, "error_status = [202]"), "error");
  assert.equal(await status(500, "error_status = [404]"), "server_error");
});

const ARGS = argsToml({
  x: 'type = "literal_text", multiline = true',
  id: 'type = "string", allow_whitespace = true',
  page: 'type = "integer"',
  on: 'type = "boolean"',
  tags: 'type = "string", list = true, max_items = 3',
  csv: 'type = "integer", list = true, max_items = 3, join = ","',
});

function request(path: string, http: string, args: Record<string, unknown>) {
  return execute(
    httpTool(`https://api.example${path}`, { args: ARGS, http: `method = "POST"\n${http}` }),
    args,
    { dryRun: true },
  );
}

Deno.test("an absent value drops its query pair, and refuses anywhere else", async () => {
  const url = async (path: string, args: Record<string, unknown>, http = "") =>
    (await request(path, http, args)).http_url;
  assert.equal(await url("/x?page={page}", {}), "https://api.example/x");
  assert.equal(
    await url("/x?a=1&page={page}&id={id}", { id: "a b" }),
    "https://api.example/x?a=1&id=a%20b",
  );
  assert.equal(
    await url(
      "/x?a=1",
      { tags: ["a", "b"], csv: [1, 2] },
      'query = { t = "{tags}", c = "{csv}", p = "{page}", "k k" = 5 }',
    ),
    "https://api.example/x?a=1&t=a&t=b&c=1%2C2&k%20k=5",
  );
  for (
    const [path, http] of [["/{id}", ""], ["/?r={page}-{id}", ""], [
      "/",
      'headers = { A = "{id}" }',
    ], ["/", `body_template = '{"a":"{id}"}'`]]
  ) {
    await rejects(request(path, http, { page: 1 }), "invalid_arguments", /argument 'id' is absent/);
  }
});

Deno.test("a value cannot climb the path", async () => {
  for (const id of ["..", ".", "a/../b", "%2e%2E"]) {
    await rejects(request("/users/{id}/keys", "", { id }), "invalid_arguments", /would climb/);
  }
  await rejects(request("/users/.{id}/keys", "", { id: "." }), "invalid_arguments", /would climb/);
  assert.equal(
    (await request("/users/{id}/keys", "", { id: "a..b" })).http_url,
    "https://api.example/users/a..b/keys",
  );
});

Deno.test("bodies: nested templates, and typed tables", async () => {
  const body = async (http: string, args: Record<string, unknown>) =>
    (await request("/", http, args)).http_body;
  assert.equal(
    await body(`body_template = '{"a":{"b":"{x}"}}'`, { x: 'q"\n' }),
    '{"a":{"b":"q\\"\\n"}}',
  );
  assert.equal(
    await body(`body_template = '{{"a":{{"n":{page}}}}}'`, { page: 1 }),
    '{"a":{"n":1}}',
  );
  assert.equal(
    await body(`body_template = '{"q":"{{me}}","t":{tags}}'`, { tags: "a" }),
    '{"q":"{me}","t":["a"]}',
  );
  const json =
    'json = { n = "{page}", on = "{on}", t = "{tags}", c = "{csv}", s = "#{page}", in = { x = "{x}" }, k = [1, "{id}"], e = {} }';
  assert.equal(
    await body(json, { page: "9007199254740993", on: "true", tags: '["a"]', csv: [1, 2] }),
    '{"n":9007199254740993,"on":true,"t":["a"],"c":"1,2","s":"#9007199254740993","k":[1],"e":{}}',
  );
  assert.deepEqual((await request("/", json, {})).http_headers, {
    "Content-Type": "application/json",
  });
});

Deno.test("what could change a request's shape is refused at load", () => {
  const post = 'method = "POST"\n';
  for (
    const [url, http, why] of [
      ["https://{id}.example/", "", /may not interpolate into the scheme or host/],
      ["https://api.example{id}", "", /may not interpolate/],
      ["https://api.example:{page}/", "", /may not interpolate/],
      ["{_secret:url}", "", /may not interpolate/],
      ["/x", "", /must be an absolute/],
      ["ftp://api.example/", "", /must be an absolute/],
      ["https://u@api.example/", "", /userinfo/],
      ["http://0xa9fea9fe/", "", /always blocked/],
      ["http://[::ffff:169.254.169.254]/", "", /always blocked/],
      ["https://api.example/{nope}", "", /unresolved placeholder '\{nope\}'/],
      ["https://api.example/{tags}", "", /the list 'tags'/],
      ["https://api.example/", 'headers = { "a b" = "1" }', /not a valid token/],
      ["https://api.example/", 'headers = { Host = "b" }', /set by the HTTP client/],
      ["https://api.example/", 'headers = { A = "{x}" }', /cannot stand in a header/],
      [
        "https://api.example/",
        `${post}body_template = '[{id}]'`,
        /could change the body's structure/,
      ],
      ["https://api.example/", `${post}body_template = 'a={x}'`, /not JSON/],
      ["https://api.example/", "json = { a = 1 }", /GET request has no body/],
    ] as const
  ) refusesToLoad(httpToml(url, { args: ARGS, http }), why);
  const args = argsToml({ u: 'type = "url", block_internal = true' });
  refusesToLoad(httpToml("http://localhost/{u}", { args }), /must call a public host/);
});
