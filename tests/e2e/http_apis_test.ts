import assert from "node:assert/strict";
import { makeCertificates } from "../support/certificates.ts";
import { cli } from "../support/cli.ts";
import { startCluster, testWithCluster } from "../support/cluster.ts";
import { argsToml, httpToml } from "../support/manifests.ts";
import { mockServer } from "../support/mock_server.ts";
import { findProgram, testWith } from "../support/needs.ts";
import { type TempProject, tempProject } from "../support/project.ts";

const run = async (project: TempProject, tool: string, args = {}) =>
  (await cli(project, ["run", tool, "--approve", "--json", "--args-json", JSON.stringify(args)]))
    .json;

Deno.test("a granted Unix socket serves its host, or the build says that it cannot", async () => {
  using project = tempProject({
    "toolclad.toml": 'http.hosts."engine.invalid".socket = "api.sock"',
    "tools/probe.clad.toml": httpToml("http://engine.invalid/v1/ping"),
  });
  await using _ = Deno.serve(
    { path: project.path("api.sock"), onListen() {} },
    ({ url, headers }) => new Response(`${headers.get("host")} ${url.slice(-8)}`),
  );
  const { results, error } = await run(project, "probe");
  assert.match((await cli(project, ["test", "probe"])).stdout, /through the socket .*api\.sock/);
  if (/deno 1\./i.test((await cli(project, ["--version"])).stdout)) {
    assert.match(error.message, /cannot send HTTP to a Unix socket; use the npm package/);
  } else assert.equal(results.raw_output, "engine.invalid /v1/ping");
});

Deno.test("a file is uploaded with a token that a command gave", async () => {
  await using server = mockServer(async (request) => {
    const file = (await request.formData()).get("file");
    return Response.json({ name: file.name, bytes: [...await file.bytes()] });
  });
  using project = tempProject({
    "toolclad.toml": 'roots.w = "."\nsecrets.token.exec = ["echo", "from-the-vault"]',
    "é.bin": new Uint8Array([0, 255, 13, 10]),
    "tools/probe.clad.toml": httpToml(server.origin, {
      args: argsToml({ file: 'type = "path", root = "w", kind = "file"' }),
      http: 'method = "POST"\nmultipart.file = "{file}"\nheaders.Token = "{_secret:token}"',
      output: 'format = "json"',
    }),
  });
  const { results } = await run(project, "probe", { file: "é.bin" });
  assert.deepEqual(results, { name: "é.bin", bytes: [0, 255, 13, 10] });
  assert.equal(server.requests[0].headers.get("token"), "from-the-vault");
  assert.doesNotMatch((await cli(project, ["doctor"])).stdout, /secret 'token'/);
});

/** Answers with the name in the caller's certificate. Deno's own server cannot ask for one. */
async function tlsServer(project: TempProject) {
  const script = `const read = require("fs").readFileSync;
    const tls = { cert: read("server.pem"), key: read("server.key"), ca: read("ca.pem") };
    require("https").createServer({ ...tls, requestCert: true }, (request, response) =>
      response.end(request.socket.getPeerCertificate().subject.CN)
    ).listen(0, "127.0.0.1", function () { console.log(String(this.address().port)) });`;
  const options = { args: ["-e", script], cwd: project.dir, stdout: "piped" } as const;
  const child = new Deno.Command(findProgram("node")!, options).spawn();
  const reader = child.stdout.getReader();
  const port = Number(new TextDecoder().decode((await reader.read()).value));
  await reader.cancel();
  return { port, [Symbol.asyncDispose]: () => child[Symbol.asyncDispose]() };
}

testWith(["openssl", "node"], "certificates are used for their one host and port", async () => {
  using project = tempProject();
  makeCertificates(project);
  await using granted = await tlsServer(project);
  await using other = await tlsServer(project);
  const host = `127.0.0.1:${granted.port}`;
  const grant =
    `[http.hosts."${host}"]\nca = "ca.pem"\nclient_cert = "client.pem"\nclient_key = "client.key"`;
  project.write("toolclad.toml", grant);
  const call = (url: string) => run(project, project.write("tools/probe.clad.toml", httpToml(url)));
  assert.equal((await call(`https://${host}`)).results.raw_output, "client");
  assert.match(
    (await call(`https://127.0.0.1:${other.port}`)).error,
    /certificate not trusted/,
  );
  assert.match((await call(`http://${host}`)).error.message, /this URL has no TLS/);
  Deno.chmodSync(project.path("client.key"), 0o644);
  assert.match((await call(`https://${host}`)).error.message, /chmod 600/);
});

testWithCluster(
  ["openssl"],
  "tools imported from a Kubernetes API server manage a ConfigMap on it",
  async (t) => {
    using project = tempProject();
    makeCertificates(project, "/CN=operator/O=system:masters");
    await using cluster = await startCluster({
      controllers: false,
      flags: {
        "client-ca-file": project.path("ca.pem"),
      },
    });
    const grant = `[http.hosts."${new URL(cluster.origin).host}"]\nca = "${cluster.certificate}"\n`;
    const identity = 'client_cert = "client.pem"\nclient_key = "client.key"\n';
    for (const [version, path] of [["v2", "/openapi/v2"], ["v3", "/openapi/v3/api/v1"]]) {
      await t.step(version, async () => {
        project.write("toolclad.toml", grant + identity);
        project.write("api.json", await cluster.kubectl(["get", "--raw", path]));
        const flags = [
          "--base-url",
          cluster.origin,
          "--no-auth",
          "--only",
          "*NamespacedConfigMap",
          "--out",
          version,
        ];
        const { json } = await cli(project, ["import", "openapi", "api.json", "--json", ...flags]);
        assert.deepEqual(json.skipped, []);
        const strict = await cli(project, ["validate", version, "--strict"]);
        assert.equal(strict.code, 0, strict.stderr);
        const attempt = (verb: string, args: object) =>
          run(project, `${version}/${verb}_core_v1_namespaced_config_map.clad.toml`, {
            namespace: "default",
            ...args,
          });
        const call = async (verb: string, args: object) => {
          const { status, error, results } = await attempt(verb, args);
          assert.equal(status, "success", JSON.stringify(error));
          return results;
        };
        const [a, b] = [`${version}-a`, `${version}-b`];
        const data = { "app.conf": 'x = "1"\n', old: "2" };
        for (const name of [a, b]) {
          await call("create", { metadata_name: name, metadata_labels: { from: version }, data });
        }
        const page = { labelSelector: `from=${version}`, limit: 1 };
        const first = await call("list", page);
        const second = await call("list", { ...page, continue: first.metadata.continue });
        assert.deepEqual(
          [...first.items, ...second.items].map(({ metadata }) => metadata.name),
          [a, b],
        );
        await call("patch", { name: a, body: { data: { old: null, new: "3" } } });
        await call("delete", { name: b });
        const { items } = JSON.parse(
          await cluster.kubectl([
            "get",
            "configmaps",
            "-n",
            "default",
            "-l",
            `from=${version}`,
            "-o",
            "json",
          ]),
        );
        assert.deepEqual(
          items.map((item) => item.data),
          [{ "app.conf": data["app.conf"], new: "3" }],
        );
        project.write("toolclad.toml", grant);
        assert.equal((await attempt("list", page)).status, "client_error");
      });
    }
  },
);
