import assert from "node:assert/strict";
import { echoTool, RELIANT, SCRIPT, TYPES } from "../signing/manifests.ts";
import { cli, cliEnv, TOOLCLAD } from "../support/cli.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { testWith } from "../support/needs.ts";
import { eventually, tempProject, type Tree } from "../support/project.ts";

const GREET = "tools/greet.clad.toml";
const REQUIRE = `[signatures]\nrequire = true\nkey = "keys/public.pem"\n`;

async function keyedProject(files: Tree = {}) {
  const project = tempProject({ [GREET]: echoTool("greet"), ...files });
  const expect = async (code: number, line: string, env = {}) => {
    const result = await cli(project, line.split(" "), { env });
    assert.equal(result.code, code, `${line}\n${result.stdout}${result.stderr}`);
    return result;
  };
  const { fingerprint } = (await expect(0, "keygen --out keys --json")).json;
  return {
    ...project,
    fingerprint,
    expect,
    read: (name: string) => Deno.readTextFileSync(project.path(name)),
    sign: (path: string) => expect(0, `sign ${path} --key keys/private.pem`),
    fails: async (line: string, fault: RegExp, code = 1, env = {}) =>
      assert.match((await expect(code, line, env)).stderr, fault),
  };
}

Deno.test("keygen writes a private key that is private, and never overwrites", async () => {
  using p = await keyedProject();
  assert.equal(Deno.statSync(p.path("keys/private.pem")).mode & 0o777, 0o600);
  const before = p.read("keys/private.pem");
  await p.fails("keygen --out keys", /private\.pem already exists/);
  assert.equal(p.read("keys/private.pem"), before);
});

Deno.test("a signed folder verifies and runs, until its executor or a manifest changes", async () => {
  using p = await keyedProject({
    "toolclad.toml": REQUIRE + TYPES,
    "tools/paint.clad.toml": RELIANT,
  });
  p.write("scripts/paint.sh", SCRIPT, 0o755);
  await p.fails("run greet", /not signed/);
  await p.sign("tools");
  assert.match((await p.expect(0, "verify tools --strict")).stdout, /second signature +yes/);
  assert.match((await p.expect(0, "run paint --arg colour=red")).json.results.raw_output, /^red/);
  p.write("scripts/paint.sh", `${SCRIPT}echo more\n`);
  await p.fails("run paint --arg colour=red", /executor is not the one that was signed/);
  p.write(GREET, echoTool("greet", "changed"));
  assert.equal((await p.expect(1, `run ${GREET} --json`)).json.error.code, "signature_invalid");
  await p.fails("verify tools", /'greet.clad.toml' was changed/);
});

Deno.test("trust never comes from what is being verified", async () => {
  using p = await keyedProject({
    "tools/toolclad.toml": `[signatures]\nkey = "../keys/public.pem"`,
  });
  await p.sign("tools");
  await p.fails("verify tools", /--key, --trust-bundle or --domain/, 2);
  await p.fails("verify tools --key=", /--key needs a path/, 2);
  Deno.removeSync(p.path("tools/toolclad.toml"));
  await p.fails("run greet --require-signatures", /set key, trust_bundle or domain/);
});

Deno.test("sign says what is wrong with a flag", async () => {
  using p = await keyedProject();
  await p.fails("sign tools", /needs --key/, 2);
  await p.fails("sign tools --expires-in 6m", /90d or 6mo/, 2);
  await p.fails("sign tools --previous-hash null", /skill_hash/, 2);
  await p.fails("sign tools --domain https://a.example", /host name/, 2);
});

testWith(["jq", "awk"], "a release script chains each version to the one before", async () => {
  using p = await keyedProject();
  const script = `
    version=$(awk -F'"' '/^version/ { print $2; exit }' ${GREET})
    "$@" sign ${GREET} --key keys/private.pem --json --expires-in 6mo --schema-version "$version" \\
      --previous-hash "$(jq -r .skill_hash ${GREET}.sig.prior 2>/dev/null || true)" &&
    cp ${GREET}.sig ${GREET}.sig.prior`;
  const release = async () => {
    const args = ["-c", script, "sh", ...TOOLCLAD];
    const env = cliEnv(p, { PATH: "/usr/bin:/bin" });
    const { stdout } = await new Deno.Command("/bin/sh", { args, cwd: p.dir, env }).output();
    return JSON.parse(new TextDecoder().decode(stdout));
  };
  const first = await release();
  assert.deepEqual([first.schema_version, first.previous_hash], ["1.0.0", undefined]);
  assert.equal(
    Math.round((Date.parse(first.expires_at) - Date.parse(first.signed_at)) / 864e5),
    180,
  );
  p.write(GREET, echoTool("greet").replace("1.0.0", "1.1.0"));
  await release();
  const line = `verify ${GREET} --key keys/public.pem --strict --json --previous-hash`;
  const [second] = (await p.expect(0, `${line} ${first.skill_hash}`)).json.signatures;
  assert.deepEqual([second.schema_version, second.key], ["1.1.0", p.fingerprint]);
});

Deno.test("a watching server takes up a change only once it is signed", async () => {
  using p = await keyedProject({ "toolclad.toml": REQUIRE });
  await p.sign("tools");
  await using session = await connectStdio(p, ["--watch"]);
  const says = async () => (await session.finish(await session.call("greet", {}))).text;
  p.write(GREET, echoTool("greet", "altered"));
  await eventually(() => /has changed since it was signed/.test(session.stderr()), "the refusal");
  assert.match(await says(), /hello/);
  await p.sign("tools");
  await eventually(async () => /altered/.test(await says()), "the signed version");
});

Deno.test("a key from keygen signs the ledger", async () => {
  using p = await keyedProject({ "toolclad.toml": `[evidence]\nsigning_key = "keys/private.pem"` });
  await p.expect(0, "run greet");
  await p.expect(0, "evidence verify --key keys/public.pem");
  await p.expect(0, "keygen --out other");
  await p.expect(1, "evidence verify --key other/public.pem");
});

testWith(["openssl"], "a key is discovered over TLS, pinned, and then used offline", async () => {
  using p = await keyedProject();
  for (
    const line of [
      "-subj /CN=test-ca -keyout ca.key -out ca.pem",
      "-subj /CN=localhost -keyout tls.key -out tls.pem -CA ca.pem -CAkey ca.key " +
      "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
    ]
  ) {
    const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 ${line}`;
    assert.ok(
      new Deno.Command("openssl", { args: args.split(" "), cwd: p.dir }).outputSync().success,
    );
  }
  const tls = { key: p.read("tls.key"), cert: p.read("tls.pem") };
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, ...tls },
    ({ url }) =>
      url.endsWith("/.well-known/schemapin.json")
        ? Response.json({ schema_version: "1.2", public_key_pem: p.read("keys/public.pem") })
        : new Response("", { status: 404 }),
  );
  const domain = `localhost:${server.addr.port}`;
  p.write("toolclad.toml", `[signatures]\nrequire = true\ndomain = "${domain}"`);
  await p.sign(`tools --domain ${domain}`);
  await p.fails("run greet", /cannot discover the key/);
  await p.expect(0, "run greet", { TOOLCLAD_CA_FILE: p.path("ca.pem") });
  await server.shutdown();
  assert.equal((await p.expect(0, "verify tools --json")).json.signatures[0].trusted_by, "pin");
});
