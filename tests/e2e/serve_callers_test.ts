/** Who may call: the identity provider, tokens that come and go, groups, and TLS. */
import {
  Client,
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { openMany, openRaw, postHead } from "../../scripts/stress/sockets.ts";
import { cli } from "../support/cli.ts";
import { connectHttp, startHttp, TOKEN } from "../support/mcp_client.ts";
import { testWith } from "../support/needs.ts";
import { AUDIENCE, CLIENT_SECRET, startProvider } from "../support/oidc.ts";
import { eventually, isAlive } from "../support/project.ts";
import { ALICE, BOB, gone, manifest, serveProject, TOKENS } from "./serve_fixture.ts";

const POLICIES = `
permit (principal, action == Tool::Action::"echo", resource);
permit (principal in Group::"sre", action, resource) when { context.time.hour < 24 };
forbid (principal, action == Tool::Action::"mark", resource) unless { context.has_human_approval };`;

const namesOf = (tools) =>
  tools.map(({ name }) => name).filter((name) => !name.startsWith("toolclad_"));

async function ask(url: string, token?: string) {
  const response = await fetch(new URL("/metrics", url), {
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  return {
    status: response.status,
    challenge: response.headers.get("www-authenticate"),
    text: await response.text(),
  };
}

Deno.test("the official client finds the provider, signs in, and is judged by its groups", async () => {
  await using provider = await startProvider({ deployer: ["sre"], intern: [] });
  using project = serveProject({
    ...TOKENS,
    "policies/team.cedar": POLICIES,
    "toolclad.toml":
      `[serve.oauth]\nissuer = "${provider.issuer}"\naudience = "${AUDIENCE}"\nscopes = ["tools"]\n`,
  });
  await using server = await startHttp(project, ["--token-file", "tokens.toml"]);
  const { url } = server;
  const authProvider = new ClientCredentialsProvider({
    clientId: "deployer",
    clientSecret: CLIENT_SECRET,
    expectedIssuer: provider.issuer,
    scope: "tools",
  });
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
  await using _ = { [Symbol.asyncDispose]: () => client.close() };
  assert.deepEqual(namesOf((await client.listTools()).tools), ["count", "echo", "hold", "mark"]);
  assert.equal(
    (await client.callTool({ name: "count", arguments: { to: 1 } })).structuredContent.status,
    "success",
  );
  assert.equal(
    (await cli(project, ["evidence", "list", "--json"])).json.calls[0].principal,
    "deployer",
  );

  await using intern = await connectHttp(url, { token: await provider.token("intern", url) });
  assert.deepEqual(namesOf(await intern.tools()), ["echo"]);

  const foreign = await provider.token("deployer", "https://other.example.com/mcp");
  const [none, wrongAudience, noScope, own] = await Promise.all(
    [undefined, foreign, await provider.token("deployer", url, ""), ALICE].map((token) =>
      ask(url, token)
    ),
  );
  assert.deepEqual([none, wrongAudience, noScope, own].map(({ status }) => status), [
    401,
    401,
    403,
    200,
  ]);
  assert.equal(
    none.challenge,
    `Bearer resource_metadata="${
      new URL(url).origin
    }/.well-known/oauth-protected-resource/mcp", scope="tools"`,
  );
  assert.match(wrongAudience.challenge, /error="invalid_token"/);
  assert.match(noScope.challenge, /error="insufficient_scope"/);
  assert.ok(!server.stderr().includes(foreign.split(".")[2]));
});

Deno.test("a caller is shown, and told of, only what its policies could permit", async () => {
  using project = serveProject({
    ...TOKENS,
    "policies/team.cedar": POLICIES,
    "toolclad.toml": '[serve.groups]\nsre = ["alice"]\n',
  });
  await using server = await startHttp(project, ["--token-file", "tokens.toml", "--watch"]);
  await using alice = await connectHttp(server.url, { token: ALICE });
  await using bob = await connectHttp(server.url, { token: BOB, client: "2025" });
  assert.deepEqual(namesOf(await bob.tools()), ["echo"]);
  assert.match((await alice.call("count", { to: "x" })).text, /^Refused \(invalid_arguments\)/);
  assert.match(
    (await bob.call("count", { to: "x" })).text,
    /^Refused \(policy_denied\).*any arguments/,
  );
  assert.doesNotMatch((await bob.call("coun")).text, /count/);
  assert.equal((await cli(project, ["policy", "check"])).code, 0);

  project.write("toolclad.toml", '[serve.groups]\nsre = ["bob"]\n');
  await eventually(() => bob.listChanges() > 0);
  assert.equal((await bob.call("count", { to: 1 })).data.status, "success");
  assert.deepEqual(namesOf(await alice.tools()), ["echo"]);
});

Deno.test("tokens come and go while the server runs, and only the withdrawn caller loses its calls", async () => {
  using project = serveProject({
    "tokens.toml": `# Ask before editing.\n${TOKENS["tokens.toml"]}`,
  });
  const token = async (...words: string[]) =>
    (await cli(project, ["token", ...words, "--json"])).json;
  await using server = await startHttp(project, [
    "--token-file",
    "tokens.toml",
    "--job-after",
    "0.05",
  ]);
  const added = await token("add", "carol");
  assert.ok(!Deno.readTextFileSync(project.path("tokens.toml")).includes(added.token));
  assert.deepEqual((await token("list")).tokens.map(({ caller }) => caller), [
    "alice",
    "bob",
    "carol",
  ]);
  await using carol = await connectHttp(server.url, { token: added.token });
  await using alice = await connectHttp(server.url, { token: ALICE });
  const open = await openRaw(server.url, postHead(added.token));
  await carol.call("hold", { word: "c" });
  const job = await alice.call("hold", { word: "a" });
  const [ofCarol, ofAlice] = [await project.holding("c"), await project.holding("a")];

  assert.equal((await token("remove", added.id)).removed[0].caller, "carol");
  assert.equal((await ask(server.url, added.token)).status, 401);
  await gone(ofCarol);
  await eventually(() => open.closed);
  assert.equal(open.received, "");
  assert.match(Deno.readTextFileSync(project.path("tokens.toml")), /^# Ask before/);

  project.write("tokens.toml", "[tokens");
  await eventually(() => server.logs("load_failed").length > 0);
  const failures = server.logs("load_failed").length;
  Deno.kill(server.pid, "SIGHUP");
  await eventually(() => server.logs("load_failed").length > failures);
  assert.ok(isAlive(ofAlice));
  project.release("a");
  assert.equal((await alice.finish(job)).data.status, "success");

  for (let count = 0; count < 3; count++) await ask(server.url, "a-wrong-guess-0123456789");
  await eventually(() => server.logs("login_failed").some(({ delay_ms }) => delay_ms > 0));
  assert.equal(server.logs("login_failed")[0].peer, "127.0.0.1");
  assert.equal((await ask(server.url, ALICE)).status, 200);
});

testWith(
  ["openssl", "/proc/self/status"],
  "the server speaks TLS, and hides its key from tools",
  async () => {
    using project = serveProject({
      "tools/read.clad.toml": manifest("read", ["cat", "{file}"], {
        args: '[args.file]\ntype = "path"\nroot = "here"\nrequired = true',
      }),
    });
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key.pem " +
      "-out cert.pem -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    execFileSync("openssl", request.split(" "), { cwd: project.dir, stdio: "ignore" });
    const flags = ["--tls-cert", "cert.pem", "--tls-key", "key.pem", "--root", "here=."];
    await using server = await startHttp(project, flags);
    assert.match(server.url, /^https:/);
    const descriptors = () => [...Deno.readDirSync(`/proc/${server.pid}/fd`)].length;
    const before = descriptors();
    await openMany(server.url, 20);
    const [silent, plain] = [
      await openRaw(server.url),
      await openRaw(server.url, "GET /healthz HTTP/1.1\r\n\r\n"),
    ];
    await eventually(() => plain.closed);

    using http = Deno.createHttpClient({
      caCerts: [Deno.readTextFileSync(project.path("cert.pem"))],
    });
    const client = new Client({ name: "agent", version: "1" });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(server.url), {
        fetch: (url, init) => fetch(url, { ...init, client: http }),
        requestInit: { headers: { authorization: `Bearer ${TOKEN}` } },
      }),
    );
    const read = async (file) =>
      (await client.callTool({ name: "read", arguments: { file } })).content[0].text;
    assert.match(await read("cert.pem"), /BEGIN CERTIFICATE/);
    assert.match(await read("key.pem"), /^Refused/);
    await client.close();
    await eventually(() => silent.closed, "a connection with no handshake to be closed");
    await eventually(() => descriptors() < before + 15, "their descriptors to be freed");

    const swapped = await cli(project, [
      "serve",
      "--http",
      "0",
      "--no-auth",
      "--tls-cert",
      "key.pem",
      "--tls-key",
      "cert.pem",
    ]);
    assert.match(swapped.stderr, /--tls-cert must name a PEM file/);
  },
);

Deno.test("with only a provider, SIGHUP stops nothing, the URL is printed, and near misses are told", async () => {
  using project = serveProject({
    "keys.json": '{"keys":[]}',
    "policies/team.cedar": `// Group::"botz"
permit (principal in Group::"bost", action, resource);
permit (principal in Group::"auditors", action, resource);`,
    "toolclad.toml": `[serve]
url = "https://tools.example.com/"
groups = { sre = ["a"], bots = ["b"] }
limits.groups.sree.max_concurrent = 1
oauth = { issuer = "https://id.example.com", audience = "tools", jwks_file = "keys.json" }`,
  });
  await using server = await startHttp(project, [], { env: { TOOLCLAD_SERVE_TOKEN: "" } });
  Deno.kill(server.pid, "SIGHUP");
  const printed = await cli(project, ["serve", "--http", "8080", "--print-config", "claude"]);
  assert.equal(printed.json.mcpServers.toolclad.url, "https://tools.example.com/mcp");
  for (const text of [server.stderr(), (await cli(project, ["policy", "check"])).stderr]) {
    assert.deepEqual(text.match(/group '\w+'|mean '\w+'/g), [
      "group 'sree'",
      "mean 'sre'",
      "group 'bost'",
      "mean 'bots'",
    ]);
  }
  assert.equal((await server.stop()).code, 143);
});
