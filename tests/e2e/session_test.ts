import assert from "node:assert/strict";
import { join } from "node:path";
import { cli, startCli } from "../support/cli.ts";
import { APPROVE, connectStdio, DECLINE } from "../support/mcp_client.ts";
import { testWith } from "../support/needs.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";
import { eventually, isAlive, REPO, tempProject } from "../support/project.ts";

const SQLITE = ["script", "sqlite3", "bwrap"];

/** A project with one example, whose `[session.env]` literals are set as an operator would. */
function exampleProject(tool: string, literals: Record<string, string> = {}) {
  const file = `tools/${tool}.clad.toml`;
  const manifest = Deno.readTextFileSync(join(REPO, "examples", file)).replace(
    /^(\w+) = .*$/gm,
    (line, name) => name in literals ? `${name} = "${literals[name]}"` : line,
  );
  return tempProject({
    [file]: manifest,
    "toolclad.toml": '[roots]\ndata = "data"',
    "data/.keep": "",
  });
}

/** The same story for both databases. `hostile` lines are tried on `select`. */
async function holdSession(tool: string, hostile: string[], { env = {}, literals = {} } = {}) {
  using project = exampleProject(tool, literals);
  let answer: () => unknown = APPROVE;
  await using mcp = await connectStdio(project, [], { env, onElicit: () => answer() });
  const names = (await mcp.tools()).map(({ name }) => name);
  const send = async (name: string, command: string) => {
    const served = names.find((each) => new RegExp(`^${tool}[_-]+${name}$`).test(each));
    return mcp.finish(await mcp.call(served, { command }));
  };
  const results = async (name: string, command: string) => {
    const { data, text } = await send(name, command);
    assert.equal(data?.status, "success", text);
    return data.results;
  };

  await results("create_temp", "CREATE TEMP TABLE kept AS SELECT 41 AS n;");
  assert.equal((await results("select", "SELECT n + 1 AS m FROM kept;")).output, "m\n42\n");
  assert.equal(mcp.prompts.length, 0);

  for (const line of ["DROP TABLE kept;", "SELECT 1; DROP TABLE kept;", ...hostile]) {
    assert.ok((await send("select", line)).isError, line);
  }
  answer = DECLINE;
  assert.ok((await send("drop", "DROP TABLE kept;")).isError);
  const after = await results("select", "SELECT n FROM kept;");
  assert.deepEqual([after.output, after.interaction_count], ["n\n41\n", 3]);

  answer = APPROVE;
  await results("drop", "DROP TABLE kept;");
  assert.equal(mcp.prompts.length, 2);
  assert.match(mcp.prompts[1], /DROP TABLE kept;/);
  const gone = await results("select", "SELECT n FROM kept;");
  assert.match(gone.output, /does not exist|no such table/);
}

testWithPostgres(["script", "bwrap"], "an MCP client holds a psql session", async () => {
  await using postgres = await startPostgres();
  const { PGPASSWORD, ...literals } = postgres.env;
  await holdSession("psql_session", [
    "SELECT 1 \\! id;",
    "SELECT 'DROP TABLE kept' \\gexec ;",
    "SELECT :LAST_ERROR_MESSAGE;",
    "SELECT 1 :::LAST_ERROR_MESSAGE;",
    "SELECT 1\nDROP TABLE kept;",
  ], { literals, env: { TOOLCLAD_SECRET_PG_PASSWORD: PGPASSWORD } });
});

testWith(SQLITE, "an MCP client holds an sqlite3 session", async () => {
  await holdSession("sqlite_session", [".shell id", "SELECT 1\n.shell id\n;"]);
});

testWith(SQLITE, "toolclad session answers each line", async () => {
  using project = exampleProject("sqlite_session");
  const line = (name: string, command: string) => `${name} ${JSON.stringify({ command })}\n`;
  const session = async (stdin: string, ...flags: string[]) => {
    const run = await cli(project, ["session", "sqlite_session", ...flags], { stdin });
    const answers = run.stdout.split("\n").slice(0, -1).map((text) => JSON.parse(text));
    return { code: run.code, stderr: run.stderr, answers };
  };
  const create = line("write", "CREATE TABLE t (n);");

  const mixed = await session(
    `# a comment\n\n${create}selct {}\nselect [1]\n${line("select", "SELECT 7 AS n;").trim()}`,
    "--json",
  );
  assert.deepEqual(mixed.answers.map((each) => each.error?.code ?? each.results.output), [
    "approval_required",
    "unknown_tool",
    "invalid_arguments",
    "n\n7\n",
  ]);
  assert.equal(mixed.code, 1);
  assert.match((await session(create)).stderr, /^Error: policy gate denied/);

  const approved = await session(create + line("schema", ".tables"), "--approve");
  assert.deepEqual([approved.code, approved.answers[1].results.output.trim()], [0, "t"]);
  const unsafe = await session(line("select", "SELECT readfile('/etc/passwd');"));
  assert.match(JSON.stringify(unsafe.answers), /safe mode/);
});

Deno.test("session and run each point to the other", async () => {
  using project = exampleProject("sqlite_session");
  const once = await cli(project, ["run", "tools/sqlite_session.clad.toml"]);
  assert.equal(once.code, 1);
  assert.match(once.stderr, /toolclad session/);
  assert.match((await cli(project, ["session", "sqlite_sesion"])).stderr, /did you mean/);
  assert.equal((await cli(project, ["session"])).code, 2);
  project.write(
    "tools/plain.clad.toml",
    '[tool]\nname = "plain"\nbinary = "true"\n[command]\nexec = ["true"]\n[output]\nformat = "text"',
  );
  assert.match((await cli(project, ["session", "plain"])).stderr, /toolclad run/);
});

/** The processes whose environment holds `tag`. */
function tagged(tag: string) {
  return [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter((pid) => {
    try {
      return isAlive(pid) && Deno.readTextFileSync(`/proc/${pid}/environ`).includes(tag);
    } catch {
      return false;
    }
  });
}

for (const signal of ["SIGKILL", "SIGINT"] as const) {
  for (const flags of [[], ["--sandbox"]]) {
    const needs = flags.length ? ["script", "bwrap"] : ["script"];
    testWith(needs, `${signal} leaves no process behind ${flags}`.trim(), async () => {
      const tag = crypto.randomUUID();
      using project = tempProject({
        "tools/shell.clad.toml": `
[tool]
name = "shell"
binary = "sh"
mode = "session"
allow_interpreter = true
[session]
startup_command = "sh"
ready_pattern = "ready> "
env = { PS1 = "ready> ", TAG = "${tag}" }
[session.commands.run]
description = "Run a line"
pattern = ".+"
[output]
format = "json"`,
      });
      const env = { TOOLCLAD_KILL_GRACE_MS: "100" };
      const child = startCli(project, ["session", "shell", ...flags], { env });
      const stdin = child.stdin.getWriter();
      const command = `trap '' HUP INT TERM; sleep 300 & STUCK=${tag} sleep 300`;
      await stdin.write(new TextEncoder().encode(`run ${JSON.stringify({ command })}\n`));
      await eventually(() => tagged(`STUCK=${tag}`).length > 0, "the command to start");
      child.kill(signal);
      assert.equal((await child.output()).code, signal === "SIGINT" ? 130 : 137);
      await stdin.close().catch(() => {});
      await eventually(() => tagged(tag).length === 0, "every process to end");
    });
  }
}

testWith(SQLITE, "toolclad session takes a file, and records each call in the ledger", async () => {
  using project = exampleProject("sqlite_session");
  const stdin = `select {"command": "SELECT 7;"}\ndrop {"command": "DROP TABLE t;"}\n`;
  for (const word of ["sqlite_session", "tools/sqlite_session.clad.toml"]) {
    const { stdout } = await cli(project, ["session", word], { stdin });
    const ledger = (await cli(project, ["evidence", "list", "--json"])).stdout;
    assert.ok(ledger.includes(JSON.parse(stdout).scan_id), word);
    assert.match(ledger, /sqlite_session\.drop/);
  }
});
