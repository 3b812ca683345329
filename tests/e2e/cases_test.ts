import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { cli } from "../support/cli.ts";
import { mockServer } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { type TempProject, tempProject } from "../support/project.ts";

const LOGS = `[tool]
name = "logs"

[args.file]
type = "path"
root = "logs"
kind = "file"
allow_absolute = true
required = true

[commands.show]
description = "Shows a file"
exec = ["cat", "{file}"]

[commands.top]
description = "Counts equal lines"
exec = ["sort", "{file}"]
output = { format = "lines", pattern = ' *(?P<count>\\d+) (?P<text>.*)' }

[[commands.top.pipe]]
exec = ["uniq", "-c"]

[commands.find]
description = "Counts matches"
exec = ["grep", "-c", "--regexp={text}", "{file}"]
success_exit_codes = [0, 1]
args.text = { type = "literal_text", required = true }

[output]
format = "text"
`;

const logs = (files = {}) =>
  tempProject({ "toolclad.toml": 'roots.logs = "log"', "tools/logs.clad.toml": LOGS, ...files });

async function record(project: TempProject, tool: string, args: object, env = {}) {
  const flags = ["--record", "--json", "--args-json", JSON.stringify(args)];
  const { code, json, stdout } = await cli(project, ["test", tool, ...flags], { env });
  assert.equal(code, 0, stdout);
  return json;
}

/** Runs the cases of a copy of `tools/`, in a folder with nothing else in it. */
async function elsewhere(project: TempProject) {
  using copy = tempProject();
  for (const { name } of Deno.readDirSync(project.path("tools"))) {
    copy.write(`tools/${name}`, Deno.readFileSync(project.path("tools", name)));
  }
  const { json } = await cli(copy, ["test", "--cases", "--json"]);
  assert.equal(existsSync(copy.path(".evidence/ledger")), false);
  return json;
}

Deno.test("recorded calls pass anywhere, and fail once the manifest changes", async () => {
  using project = logs({
    "log/a.log": "b\na\nb\n",
    "log/odd.log": "tab\t'''\"\"\" \\ \r\n\x1b[0m \u202e end \n'",
    "log/bytes.log": new Uint8Array([0xff, 0, 10]),
  });
  const file = project.path("log/a.log");
  const outcomes = [
    await record(project, "logs.top", { file }),
    await record(project, "logs.find", { file: "a.log", text: "none" }),
    await record(project, "logs.find", { file: "a.log", text: "[" }),
    await record(project, "logs.show", { file: "odd.log" }),
    await record(project, "logs.show", { file: "bytes.log" }),
    await record(project, "logs.show", { file: "../toolclad.toml" }),
  ].map(({ outcome }) => outcome);
  assert.deepEqual(outcomes, ["success", "success", "error", "success", "success", "refused"]);
  const text = Deno.readTextFileSync(project.path("tools/logs.test.toml"));
  assert.ok(!text.includes(project.dir), text);
  assert.match(text, /^argv = \["sort", "\{_root:logs\}\/a\.log"\]\npipe = \[\["uniq", "-c"\]\]/m);
  assert.match(text, /"count": "2",\s+"text": "b"/);
  const moved = await elsewhere(project);
  assert.deepEqual([moved.passed, moved.failed], [6, 0], JSON.stringify(moved));

  const changed = LOGS.replace("[0, 1]", "[0]").replace('"uniq", "-c"', '"uniq"')
    .replace("<text>", "<line>");
  project.write("tools/logs.clad.toml", changed);
  const [all, one] = await Promise.all([
    cli(project, ["test", "--cases", "tools/logs.clad.toml"]),
    cli(project, ["test", "--cases", "logs.show"]),
  ]);
  assert.equal(all.code, 1);
  assert.match(all.stdout, /pipe\[0\]\[1\]: expected "-c", but got nothing.*\n.*test\.toml:\d+/);
  assert.match(all.stdout, /results\.parsed_output\[0\]\.text: expected "a", but got nothing/);
  assert.match(all.stdout, /status: expected "success", but got "error" \(.*code 1/);
  assert.match(all.stdout, /4 passed, 2 failed/);
  assert.deepEqual([one.code, one.stdout.trim().split("\n").at(-1)], [0, "3 passed, 0 failed"]);
});

Deno.test("an HTTP call is recorded without its secrets, and replayed with no server", async () => {
  await using server = mockServer((request) =>
    request.url.includes("/7")
      ? Response.json({ id: 7, owner: null, seen: request.headers.get("authorization") })
      : new Response("no such item", { status: 404 })
  );
  using project = tempProject({
    "tools/item.clad.toml": `[tool]\nname = "item"
[args]\nid = { type = "integer", required = true }\npin = { type = "string", sensitive = true }
[http]\nurl = "${server.origin}/items/{id}"
headers = { Authorization = "Bearer {_secret:token}", X-Pin = "{pin}" }
[output]\nformat = "json"\n`,
  });
  const env = { TOOLCLAD_SECRET_TOKEN: "hunter2hunter2" };
  await record(project, "item", { id: 7, pin: "pin-4711" }, env);
  assert.equal(
    (await record(project, "item", { id: 8, pin: "pin-4711" }, env)).outcome,
    "client_error",
  );
  const text = Deno.readTextFileSync(project.path("tools/item.test.toml"));
  assert.doesNotMatch(text, /hunter2|4711/);
  assert.match(text, /http_url = ".*\/items\/7"[^]*"owner": null[^]*http_status = 404/);
  assert.doesNotMatch(text, /failure/);
  const { passed, failed } = await elsewhere(project);
  assert.deepEqual([passed, failed, server.requests.length], [2, 0, 2]);
});

testWith(
  ["sqlite3", "script"],
  "a session's command is recorded, and replayed with no program",
  async () => {
    using project = tempProject();
    await cli(project, ["init", "db", "--backend", "session"]);
    await record(project, "db.select", { command: "SELECT 6 * 7000;" });
    assert.equal(
      (await record(project, "db.select", { command: "DROP TABLE a;" })).outcome,
      "refused",
    );
    assert.match(Deno.readTextFileSync(project.path("tools/db.test.toml")), /results = [^]*42000/);
    const { passed, failed } = await elsewhere(project);
    assert.deepEqual([passed, failed], [2, 0]);
  },
);

Deno.test("--record is a real call: it needs approval, is in the ledger, and keeps the file", async () => {
  const before = "# Mine.\r\nversion = 1\r\n\r\n[[case]]\r\nname = 'say'\r\nargv = ['echo', 'a']";
  using project = tempProject({
    "tools/say.test.toml": before,
    "tools/say.clad.toml": '[tool]\nname = "say"\nbinary = "echo"\nhuman_approval = true\n' +
      '[command]\nexec = ["echo", "a"]\n[output]\nformat = "text"\n',
  });
  const read = () => Deno.readTextFileSync(project.path("tools/say.test.toml"));
  const unapproved = await cli(project, ["test", "say", "--record", "--json"]);
  assert.deepEqual([unapproved.json.error.code, read()], ["approval_required", before]);
  const approved = await cli(project, ["test", "say", "--record", "--approve", "--json"]);
  assert.equal(approved.json.name, "say (2)");
  assert.ok(read().startsWith(before) && !/[^\r]\n/.test(read()));
  assert.ok(existsSync(project.path(".evidence/ledger")));
  assert.equal((await cli(project, ["test", "--cases", "--json"])).json.passed, 2);
});

Deno.test("--cases never passes for want of cases", async () => {
  using empty = logs();
  using orphan = logs({ "tools/renamed.test.toml": "version = 1" });
  const [none, lost, flagged] = await Promise.all([
    cli(empty, ["test", "--cases"]),
    cli(orphan, ["test", "--cases"]),
    cli(empty, ["test", "--cases", "--sandbox"]),
  ]);
  assert.deepEqual([none.code, lost.code, flagged.code], [1, 1, 2]);
  assert.match(none.stderr, /no case to run/);
  assert.match(lost.stdout, /renamed\.clad\.toml: no such file/);
});

Deno.test("a tool that is killed in the middle of a secret leaves no part of it in a case", async () => {
  const script = 'printf "using %.12s" "$TOKEN" >&2; kill -KILL $$';
  using project = tempProject({
    "tools/crash.clad.toml": `[tool]\nname = "crash"\nbinary = "sh"\nallow_interpreter = true
[command]\nexec = ["sh", "-c", '${script}']\nenv = { TOKEN = "{_secret:token}" }\n[output]\n`,
  });
  await record(project, "crash", {}, { TOOLCLAD_SECRET_TOKEN: "hunter2hunter2hunter2" });
  const text = Deno.readTextFileSync(project.path("tools/crash.test.toml"));
  assert.match(text, /stderr = "using \[redacted\]"/);
  assert.doesNotMatch(text, /hunter2/);
});
