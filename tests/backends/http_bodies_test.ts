import assert from "node:assert/strict";
import { execute } from "../../mod.ts";
import { waitAfter } from "../../src/backends/http/retry.ts";
import { argsToml, httpToml, httpTool, refusesToLoad, rejects } from "../support/manifests.ts";
import { freePort, mockServer } from "../support/mock_server.ts";
import { libraryProject } from "../support/project.ts";

const TEXT = argsToml({ v: 'type = "literal_text", multiline = true' });
const FILE = 'type = "path", root = "w", kind = "file"';

async function preview(http: string, given: object, args = TEXT, url = "http://127.0.0.1/") {
  const tool = httpTool(url, { args, http: `method = "POST"\n${http}` });
  return await execute(tool, given, { dryRun: true, roots: { w: "." } });
}

Deno.test("a body_template is encoded for its content type", async () => {
  const body = async (type: string, template: string, v: string) =>
    (await preview(`headers.Content-Type = "${type}"\nbody_template = '${template}'`, { v }))
      .http_body;
  const form = await body("application/x-www-form-urlencoded", "k={v}&n=1", "a&b=c+d");
  assert.deepEqual([...new URLSearchParams(form)], [["k", "a&b=c+d"], ["n", "1"]]);
  assert.equal(
    await body("text/xml", '<a b="{v}"/>', '"/><c>&'),
    '<a b="&#34;/&#62;&#60;c&#62;&#38;"/>',
  );
  assert.equal(await body("text/plain", "Note: {v}", 'a "b"\n'), 'Note: a "b"\n');
  assert.equal(await body("application/ld+json", '{"a": "{v}"}', '"'), '{"a": "\\""}');
  const yaml = `method = "PUT"\nheaders.Content-Type = "text/yaml"\nbody_template = "a: {v}"`;
  refusesToLoad(httpToml("http://a.example", { args: TEXT, http: yaml }), /any punctuation/);
});

Deno.test("a form nests its tables, and a caller's keys cannot repeat the tool's", async () => {
  const args = argsToml({
    v: 'type = "literal_text"',
    gone: 'type = "string"',
    m: 'type = "json"',
  });
  const form = 'form = { a = [{ b = "{gone}" }, { b = "{v}" }], role = "guest", m = "{m}" }';
  const { http_body } = await preview(form, { v: "a&b=c+d", m: { x: [1] } }, args);
  assert.deepEqual([...new URLSearchParams(http_body)], [
    ["a[0][b]", "a&b=c+d"],
    ["role", "guest"],
    ["m[x][0]", "1"],
  ]);
  await rejects(preview(form, { m: { "a][b": 1 } }, args), "invalid_arguments", /hold brackets/);
  const spread = `${form}\nencoding.m.style = "form"`;
  await rejects(
    preview(spread, { m: { role: "admin" } }, args),
    "invalid_arguments",
    /sets itself/,
  );
  const label = 'encoding.v.style = "label"';
  await rejects(
    preview(label, { v: "." }, TEXT, "http://127.0.0.1/a/{v}"),
    "invalid_arguments",
    /climb/,
  );
});

Deno.test("a multipart form sends files from a root, under their own names", async () => {
  using project = libraryProject({ "w/a.csv": "1,2\n", "w/b.csv": "3", "other": "x" });
  let form: FormData;
  await using server = mockServer(async (
    request,
  ) => (form = await request.formData(), new Response()));
  const tool = httpTool(server.origin, {
    args: argsToml({ files: `${FILE}, list = true, max_items = 2`, v: 'type = "literal_text"' }),
    http: `method = "POST"\nmultipart = { file = "{files}", meta = { note = "{v}" } }
encoding.files.content_type = "text/csv"`,
  });
  const options = { roots: { w: project.path("w") } };
  const args = { files: ["a.csv", "b.csv"], v: "--x" };
  assert.equal((await execute(tool, args, options)).status, "success");
  const sent = await Promise.all(
    form.getAll("file").map(async (f) => [f.name, f.type, await f.text()]),
  );
  assert.deepEqual(sent, [["a.csv", "text/csv", "1,2\n"], ["b.csv", "text/csv", "3"]]);
  assert.equal(form.get("meta"), '{"note":"--x"}');
  const { http_body } = await execute(tool, args, { ...options, dryRun: true });
  assert.ok(http_body.startsWith(`"file" (text/csv): the file "${project.path("w/a.csv")}"`));
  await rejects(execute(tool, { files: ["../other"] }, options), "invalid_arguments", /'\.\.'/);
  const swap = () => {
    Deno.removeSync(project.path("w/a.csv"));
    Deno.symlinkSync("../other", project.path("w/a.csv"));
    return { allowed: true };
  };
  await rejects(
    execute(tool, args, { ...options, gate: swap }),
    "invalid_arguments",
    /escapes the root/,
  );
  assert.equal(server.requests.length, 1);
});

Deno.test("a request that could not be sent as it is written is refused at load", () => {
  const rows = {
    'body_file = "{v}"': /must name one in a root/,
    'multipart.f = "{loose}"': /must name one in a root/,
    'multipart.f = "{v}"\nheaders.content-type = "a/b"': /own Content-Type/,
    'form.a = "1"\njson.a = 1': /both give a body/,
    'form = "{v}"': /or one json argument/,
    'query.a = "{v}"\nencoding.v.style = "matrix"': /does not apply in a query/,
    'encoding.w.style = "form"': /no argument 'w'/,
    "retries = 1": /POST request is not idempotent/,
    'response_headers = ["a, b"]': /not a valid token/,
  };
  const args = argsToml({ v: 'type = "string"', loose: 'type = "path"' });
  for (const [http, message] of Object.entries(rows)) {
    refusesToLoad(
      httpToml("http://a.example", { args, http: `method = "POST"\n${http}` }),
      message,
    );
  }
});

Deno.test("the declared headers are returned, and a redirect can be the answer", async () => {
  using _ = libraryProject({}, { TOOLCLAD_SECRET_T: "a-long-secret" });
  const headers = { Location: "/items/7", Link: '</p2?t=a-long-secret>; rel="next"', Other: "x" };
  await using server = mockServer(({ url }) =>
    new Response(null, { status: +url.slice(-3), headers })
  );
  const http = `success_status = [302, 304]\nresponse_headers = ["Location", "LINK", "ETag"]
headers.T = "{_secret:t}"`;
  for (const status of [302, 304]) {
    const envelope = await execute(httpTool(`${server.origin}/${status}`, { http }));
    assert.deepEqual([envelope.status, envelope.http_status, envelope.attempts], [
      "success",
      status,
      undefined,
    ]);
    assert.deepEqual(envelope.http_headers, {
      location: "/items/7",
      link: '</p2?t=[redacted]>; rel="next"',
    });
  }
  assert.equal(server.requests.length, 2);
});

Deno.test("retries: passing failures only, with the same body, inside the one deadline", async () => {
  using _ = libraryProject();
  let answers: [number, string?][] = [];
  await using server = mockServer(() => {
    const [status, after] = answers.shift() ?? [200];
    return new Response(`${status}`, { status, headers: after ? { "Retry-After": after } : {} });
  });
  const call = async (given: typeof answers, url = server.origin, options = {}) => {
    answers = given;
    const http = 'method = "PUT"\nretries = 2\njson.a = 1';
    const { status, attempts, warnings } = await execute(httpTool(url, { http }), {}, options);
    return [status, attempts, ...warnings ?? []];
  };
  assert.deepEqual(await call([[429, "0"], [503]]), ["success", 3]);
  assert.deepEqual(server.requests.map(({ body }) => body), Array(3).fill('{"a":1}'));
  assert.deepEqual(await call([[502], [504], [502]]), ["server_error", 3]);
  assert.deepEqual(await call([[500]]), ["server_error", 1]);
  assert.deepEqual(await call([], `http://127.0.0.1:${freePort()}`), ["error", 3]);
  assert.match(
    (await call([[429, "3600"]])).join(),
    /^client_error,1,.*3600 s would pass the deadline/,
  );
  const stop = new AbortController();
  await using busy = mockServer(() => {
    setTimeout(() => stop.abort(), 50);
    return new Response(null, { status: 503, headers: { "Retry-After": "20" } });
  });
  assert.deepEqual(await call([], busy.origin, { signal: stop.signal }), ["error", 1]);
});

Deno.test("the wait doubles up to a bound, and is at least what Retry-After asks", () => {
  const within = (wait: number, least: number, most: number) =>
    assert.ok(wait >= least && wait <= most, `${wait}`);
  within(waitAfter(1, null), 125, 250);
  within(waitAfter(3, "soon"), 500, 1000);
  within(waitAfter(10, "1"), 4000, 8000);
  assert.equal(waitAfter(1, " 7 "), 7000);
  within(waitAfter(1, new Date(Date.now() + 600_000).toUTCString()), 500_000, 600_000);
});

Deno.test("a caller's own keys cannot nest behind a policy's back", async () => {
  const args = argsToml({ m: 'type = "json"' });
  const spread = 'form = { "account[id]" = "1", m = "{m}" }\nencoding.m.style = "form"';
  for (const http of ['form = "{m}"', 'multipart = "{m}"', spread]) {
    for (const key of ["user[admin]", "account[id]", "tenant[]", ""]) {
      await rejects(
        preview(http, { m: { [key]: true } }, args),
        "invalid_arguments",
        /hold brackets/,
      );
    }
  }
  await rejects(preview(spread, { m: { account: 2 } }, args), "invalid_arguments", /sets itself/);
});

Deno.test("plain text is JSON only if the whole template is", async () => {
  const body = async (template: string) =>
    (await preview(`headers.Content-Type = "text/plain"\nbody_template = '${template}'`, {
      v: '"',
    })).http_body;
  assert.deepEqual([await body("[alert] {v}"), await body('["{v}"]')], ['[alert] "', '["\\""]']);
});

Deno.test("a redirect's note is not parsed, and a POST with an empty key is sent once", async () => {
  using _ = libraryProject();
  await using server = mockServer(({ method }) =>
    new Response("Found", { status: method === "GET" ? 302 : 503 })
  );
  const found = await execute(
    httpTool(server.origin, { http: "success_status = [302]", output: 'format = "json"' }),
  );
  assert.deepEqual([found.status, found.results], ["success", { parsed_output: null }]);
  const post = httpTool(server.origin, {
    args: argsToml({ key: 'type = "string", default = ""' }),
    http: 'method = "POST"\nretries = 1\nheaders.Idempotency-Key = "{key}"',
  });
  assert.deepEqual([(await execute(post)).attempts, (await execute(post, { key: "k" })).attempts], [
    1,
    2,
  ]);
});
