// The format's "HTTP hardening" and "HTTP error semantics".
import assert from "node:assert/strict";
import { execute } from "../../mod.ts";
import { argsToml, httpTool } from "../support/manifests.ts";
import { mockServer } from "../support/mock_server.ts";
import { libraryProject } from "../support/project.ts";

Deno.test("HTTP hardening: values are encoded, and never expanded as secrets", async () => {
  using _project = libraryProject({}, { TOOLCLAD_SECRET_KEY: "s3cret-key" });
  await using mock = mockServer();
  const url = `${mock.origin}/{v}?key={_secret:key}&v={v}`;
  const manifest = httpTool(url, {
    args: argsToml({ v: 'type = "literal_text"' }),
    http: `method = "POST"\nbody_template = '{"v":"{v}"}'`,
  });
  const value = 'a/b?c&d#"{_secret:key}';
  const envelope = await execute(manifest, { v: value });
  const encoded = "a%2Fb%3Fc%26d%23%22%7B_secret%3Akey%7D";
  assert.equal(mock.requests[0].url, `/${encoded}?key=s3cret-key&v=${encoded}`);
  assert.deepEqual(JSON.parse(mock.requests[0].body), { v: value });
  assert.equal(envelope.command, `POST ${url}`);
  assert.doesNotMatch(JSON.stringify(envelope), /s3cret/);
});

Deno.test("HTTP error semantics: statuses, and no redirect is followed", async () => {
  using _project = libraryProject();
  await using mock = mockServer((request) =>
    new Response("body", {
      status: Number(request.url.split("/").at(-1)),
      headers: { location: "/200" },
    })
  );
  const manifest = httpTool(`${mock.origin}/{code}`, {
    args: argsToml({ code: 'type = "integer"' }),
  });
  const wanted = {
    200: "success",
    207: "success",
    302: "redirect_blocked",
    404: "client_error",
    503: "server_error",
  };
  for (const [code, status] of Object.entries(wanted)) {
    const envelope = await execute(manifest, { code });
    assert.deepEqual([envelope.status, envelope.http_status, envelope.results.raw_output], [
      status,
      Number(code),
      "body",
    ]);
    assert.equal(envelope.results.location, code === "302" ? "/200" : undefined);
    if (code === "404") assert.equal(envelope.error, "HTTP 404: body");
  }
  assert.equal(mock.requests.length, 5);
});
