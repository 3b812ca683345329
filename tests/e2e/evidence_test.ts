import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { cli, startCli } from "../support/cli.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { eventually, REPO, tempProject } from "../support/project.ts";

const manifest = (name: string, exec: string[], args: string) => `
[tool]
name = "${name}"
version = "1.0.0"
binary = "${exec[0]}"
description = "A tool for tests"
timeout_seconds = 60
risk_tier = "low"

${args}
required = true
description = "Its one argument"

[command]
exec = ${JSON.stringify(exec)}

[output]
format = "text"

[output.schema]
type = "object"
`;

const TOOLS = {
  "tools/say.clad.toml": manifest("say", ["echo", "{word}"], '[args.word]\ntype = "string"'),
  "tools/nap.clad.toml": manifest(
    "nap",
    ["sleep", "{seconds}"],
    '[args.seconds]\ntype = "integer"',
  ),
};

const SAY = ["run", "tools/say.clad.toml", "--json", "--arg"];
const say = (project, word: string, ...more: string[]) =>
  cli(project, [...SAY, `word=${word}`, ...more]);
const evidence = (project, ...args: string[]) => cli(project, ["evidence", ...args]);
const calls = async (project, ...args: string[]) =>
  (await evidence(project, "list", "--json", ...args)).json.calls;
const FIRST_SEGMENT = "ledger/000000000001.jsonl";

Deno.test("calls and refusals are listed, shown and verified, and tampering is named", async () => {
  using project = tempProject(TOOLS);
  const envelope = (await say(project, "hello", "--principal", "ci")).json;
  assert.equal((await say(project, "a;\x1b[2J\u202eb")).code, 1);

  const [ran, refused] = await calls(project);
  assert.deepEqual([ran.scan_id, ran.principal, ran.status], [envelope.scan_id, "ci", "success"]);
  assert.deepEqual(await calls(project, "--status", "refused", "--tool", "say", "--since", "1h"), [
    refused,
  ]);
  assert.deepEqual(await calls(project, "--until", "2020-01-01"), []);
  assert.match(
    (await evidence(project, "list", "--limit", "1")).stdout,
    /refused.*\n.*newest 1 of 2/,
  );

  const shown = (await evidence(project, "show", ran.scan_id, "--json")).json;
  assert.deepEqual(shown.records[0].args, { word: "hello" });
  assert.equal(shown.records[1].output_hash, envelope.output_hash);
  assert.equal(Deno.readTextFileSync(shown.output_file), "hello\n");
  const { stdout } = await evidence(project, "show", refused.scan_id);
  assert.match(stdout, /invalid_arguments/);
  assert.ok(!stdout.includes("\x1b") && !stdout.includes("\u202e"));

  const verified = await evidence(project, "verify");
  assert.match(verified.stdout, /^OK: 3 records and 1 output verify/);
  const head = /^head: (\S+)$/m.exec(verified.stdout)![1];

  const ledger = join(project.evidence, FIRST_SEGMENT);
  const text = Deno.readTextFileSync(ledger);
  Deno.writeTextFileSync(ledger, text.replace(/.*\n$/, ""));
  assert.match(
    (await evidence(project, "verify", "--head", head)).stdout,
    /^FAILED: the tail was cut/,
  );
  Deno.writeTextFileSync(ledger, text.replace("hello", "howdy"));
  const failed = await evidence(project, "verify", "--json");
  assert.deepEqual([failed.code, failed.json.fault.kind, failed.json.fault.seq], [1, "edited", 1]);
  assert.match((await evidence(project, "list")).stderr, /does not verify: record 1/);
});

Deno.test("a signed ledger is pruned, exported, and verified somewhere else", async () => {
  using project = tempProject({
    ...TOOLS,
    "toolclad.toml": '[evidence]\nsync = true\nsigning_key = "keys/private.pem"\n',
  });
  const pair = generateKeyPairSync("ec", {
    namedCurve: "P-256",
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
    publicKeyEncoding: { type: "spki", format: "pem" },
  });
  project.write("keys/private.pem", pair.privateKey, 0o600);
  project.write("keys/public.pem", pair.publicKey);
  const old = (await say(project, "old")).json;
  assert.match((await evidence(project, "prune", "--older-than", "1d")).stdout, /^no call/);
  assert.match((await evidence(project, "prune", "--older-than", "0s")).stdout, /^pruned 1 call /);
  assert.equal(existsSync(join(project.evidence, `${old.scan_id}-say`)), false);
  const kept = (await say(project, "kept")).json;

  using elsewhere = tempProject();
  assert.equal((await evidence(project, "export", elsewhere.path("audit"))).code, 0);
  const verify = ["verify", "audit", "--key", project.path("keys/public.pem")];
  const { code, stdout } = await evidence(elsewhere, ...verify);
  assert.equal(code, 0, stdout);
  assert.match(stdout, /^pruned: at .* 1 call from before/m);
  assert.match(stdout, /every record is signed/);
  assert.deepEqual((await calls(elsewhere, "audit")).map((call) => call.scan_id), [kept.scan_id]);

  elsewhere.write(`audit/${kept.scan_id}-say/scan.txt`, "forged\n");
  assert.equal((await evidence(elsewhere, ...verify, "--json")).json.fault.kind, "output_edited");
});

Deno.test("the stored sample verifies with its key", async () => {
  using project = tempProject();
  const samples = join(REPO, "tests/evidence/samples");
  const args = [join(samples, "bundle_v1"), "--key", join(samples, "public.pem"), "--json"];
  const { json } = await evidence(project, "verify", ...args);
  assert.deepEqual([json.ok, json.records, json.signatures_checked], [true, 6, true]);
});

Deno.test("a killed call shows as unfinished, among calls made at once", async () => {
  using project = tempProject(TOOLS);
  const child = startCli(project, ["run", "tools/nap.clad.toml", "--arg", "seconds=5"]);
  const ledger = join(project.evidence, FIRST_SEGMENT);
  await eventually(() => existsSync(ledger) && Deno.readTextFileSync(ledger).endsWith("\n"));
  child.kill("SIGKILL");
  await Promise.all([child.stdin.close(), child.output()]);
  await Promise.all(["a", "b", "c", "d"].map((word) => say(project, word)));

  const statuses = (await calls(project)).map((call) => call.status);
  assert.deepEqual(statuses, ["unfinished", "success", "success", "success", "success"]);
  assert.equal((await evidence(project, "verify")).code, 0);
});

Deno.test("eight servers make 100 calls each, some are killed, and no returned call is lost", async () => {
  using project = tempProject(TOOLS);
  const servers = await Promise.all(
    Array.from({ length: 8 }, () => connectStdio(project, ["tools"])),
  );
  const returned: string[] = [];
  await Promise.all(servers.map(async (started, index) => {
    await using server = started;
    const fatal = index < 3 ? Math.floor(Math.random() * 100) : undefined;
    for (let n = 0; n < 100; n++) {
      const call = server.call("say", { word: `w${index}n${n}` });
      const noted = call.then(({ data }) => returned.push(data.scan_id));
      if (n === fatal) {
        const settled = noted.catch(() => {});
        await new Promise((resolve) => setTimeout(resolve, Math.random() * 20));
        Deno.kill(server.pid, "SIGKILL");
        return await settled;
      }
      await noted;
    }
  }));

  assert.ok(returned.length >= 500);
  assert.equal((await say(project, "afterwards")).code, 0);
  const verified = await evidence(project, "verify");
  assert.equal(verified.code, 0, verified.stdout);
  const finished = await calls(project, "--status", "success", "--limit", "1000");
  const ids = new Set(finished.map((call) => call.scan_id));
  assert.deepEqual(returned.filter((id) => !ids.has(id)), []);
});

Deno.test("a call whose intent cannot be written does not run", async () => {
  using project = tempProject(TOOLS);
  const obstacle = project.write(".evidence/ledger", "");
  Deno.chmodSync(project.evidence, 0o700);
  const refused = await say(project, "hello");
  assert.deepEqual([refused.code, refused.json.error.code], [1, "evidence_unavailable"]);
  Deno.removeSync(obstacle);
  assert.equal((await say(project, "hello")).code, 0);
});

Deno.test("wrong usage and missing things are explained", async () => {
  using project = tempProject();
  const cases: [string[], number, RegExp][] = [
    [["verfy"], 2, /did you mean 'verify'/],
    [["prune"], 2, /needs --older-than/],
    [["prune", "--older-than", "1d", "--tool", "say"], 2, /--tool does not apply/],
    [["list", "--since", "2026-02-30"], 2, /takes an age/],
    [["verify", "--head", "7"], 2, /NUMBER:HASH/],
    [["verify"], 1, /no ledger records/],
    [["show", "nothing"], 1, /no call 'nothing'/],
  ];
  for (const [args, code, message] of cases) {
    const answer = await evidence(project, ...args);
    assert.match(answer.stderr, message);
    assert.equal(answer.code, code);
  }
});

Deno.test("run records a tool that is unknown or not signed", async () => {
  using project = tempProject(TOOLS);
  await cli(project, ["run", "nosuch"]);
  await cli(project, ["run", "say", "--require-signatures"]);
  await say(project, "hello", "--require-signatures");
  await cli(project, ["test", "nosuch"]);
  const refused = await calls(project, "--status", "refused");
  assert.deepEqual(refused.map(({ tool }) => tool), ["nosuch", "say", "say"]);
});
