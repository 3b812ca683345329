import assert from "node:assert/strict";
import { openToolbox } from "../../mod.ts";
import { parseConfig } from "../../src/project/config/parse.ts";
import { commandToml, httpToml, refuses, rejects } from "../support/manifests.ts";
import { mockServer } from "../support/mock_server.ts";
import { libraryProject } from "../support/project.ts";

async function opened(config: string, manifest: string) {
  const project = libraryProject({ "toolclad.toml": config, "tools/probe.clad.toml": manifest }, {
    TOOLCLAD_SECRET_CLIENT: "s3cret of:the+client",
  });
  const toolbox = await openToolbox(project.dir);
  return {
    project,
    call: (options = {}) => toolbox.call("probe", {}, options),
    [Symbol.asyncDispose]: () => toolbox.close().finally(project[Symbol.dispose]),
  };
}

const PRINT = commandToml(["printenv", "T"], { command: 'env.T = "{_secret:token}"' });
const fromScript = (script: string, more = "") =>
  `[secrets.token]\nexec = ["sh", "-c", '${script}']\nenv.LOGIN = "{_secret:client}"\n${more}`;

Deno.test("a secret from a command is fetched once for concurrent calls, and redacted", async () => {
  await using tool = await opened(fromScript('echo "$LOGIN" >>runs; echo from-the-vault'), PRINT);
  const envelopes = await Promise.all(Array.from({ length: 5 }, () => tool.call()));
  for (const { results } of [...envelopes, await tool.call()]) {
    assert.equal(results.raw_output, "[redacted]\n");
  }
  assert.equal(Deno.readTextFileSync(tool.project.path("runs")), "s3cret of:the+client\n");
});

Deno.test("a command that gives no secret refuses the call, and is tried again", async () => {
  const script = 'test -e ok && echo from-the-vault || { echo "bad $LOGIN" >&2; exit 2; }';
  {
    await using tool = await opened(fromScript(script), PRINT);
    await rejects(
      tool.call(),
      "missing_secret",
      /'token' could not be fetched: .*code 2: bad \[redacted\]/,
    );
    tool.project.write("ok", "");
    assert.equal((await tool.call()).status, "success");
  }
  for (const [text, why] of [["true", /printed nothing/], ["sleep 30", /did not end within 1 s/]]) {
    await using tool = await opened(
      fromScript(text, text === "true" ? "" : "timeout_seconds = 1"),
      PRINT,
    );
    await rejects(tool.call(), "missing_secret", why);
  }
});

Deno.test("an OAuth token is shared until it expires, and a refusal gives the server's reason", async () => {
  let [issued, life, refusing] = [0, 0, false];
  await using server = mockServer(({ url, headers }) => {
    if (!url.endsWith("/token")) return new Response(headers.get("authorization"));
    if (refusing) return Response.json({ error: "invalid_client" }, { status: 401 });
    return Response.json({ access_token: `token-number-${++issued}`, expires_in: life });
  });
  await using tool = await opened(
    `[secrets.token]\ntoken_url = "${server.origin}/token"\nclient_id = "my app"
client_secret = "{_secret:client}"\nparams.scope = "a b"`,
    httpToml(server.origin, { http: 'headers.Authorization = "Bearer {_secret:token}"' }),
  );
  const lastToken = () => server.requests.at(-1)!.headers.get("authorization");
  assert.equal((await tool.call()).results.raw_output, "Bearer [redacted]");
  const [{ headers, body }] = server.requests;
  assert.equal(atob(headers.get("authorization")!.slice(6)), "my%20app:s3cret%20of%3Athe%2Bclient");
  assert.equal(body, "scope=a+b&grant_type=client_credentials");
  refusing = true;
  await rejects(tool.call(), "missing_secret", /HTTP 401 with no token: invalid_client/);
  [life, refusing] = [3600, false];
  await Promise.all([tool.call(), tool.call(), tool.call()]);
  await tool.call();
  assert.deepEqual([issued, lastToken()], [2, "Bearer token-number-2"]);
});

Deno.test("a source or a grant that could not work is refused with the settings", () => {
  const client = 'client_id = "a", client_secret = "b"';
  const rows = {
    "secrets.a = {}": /either a command or OAuth/,
    [`secrets.a = { exec = ["x"], ${client} }`]: /either a command or OAuth/,
    [`secrets.a = { token_url = "http://id.example/t", ${client} }`]: /must use https/,
    'secrets.a = { exec = ["x", "{_secret:b}"] }': /process list/,
    'secrets.a = { exec = ["x"], env = { A = "{_secret:a}" } }': /is fetched too/,
    'http.hosts."https://a.example".ca = "x"': /not a host and port/,
    'http.hosts."a.example".client_cert = "x"': /needs both/,
    'http.hosts.docker = { socket = "s", ca = "x" }': /without TLS/,
  };
  for (const [text, why] of Object.entries(rows)) {
    refuses(() => parseConfig({ text }), "invalid_config", why);
  }
});
