/** `[state]` as one process meets it. tests/replicas has what several do together. */
import assert from "node:assert/strict";
import { STATE } from "../replicas/fleet.ts";
import { LOCKED } from "../replicas/tools.ts";
import { makeCertificates } from "../support/certificates.ts";
import { cli } from "../support/cli.ts";
import { connectHttp, startHttp } from "../support/mcp_client.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";
import { eventually } from "../support/project.ts";
import { gone, serveProject } from "./serve_fixture.ts";

testWithPostgres(["openssl"], "a project with [state]", async ({ step }) => {
  using project = serveProject({ "toolclad.toml": STATE, ...LOCKED });
  await using postgres = await startPostgres();
  const on = (url = postgres.url, machine = "here") => ({
    env: { TOOLCLAD_SECRET_STATE_URL: url, TOOLCLAD_EVIDENCE_DIR: project.path(`.${machine}`) },
  });
  const diagnose = async (options) =>
    JSON.parse((await cli(project, ["doctor", "--json"], options)).stdout).findings
      .filter(({ check }) => check === "state").map(({ status, message }) =>
        `${status}: ${message}`
      )
      .join("\n");

  await step("doctor says what is wrong with the database, and changes nothing", async () => {
    assert.match(await diagnose(on()), /ok: PostgreSQL .* the first server to start makes its/);
    assert.match(await diagnose(on()), /warning: a crash of the database can forget a lock/);
    assert.equal(await postgres.sql("select 1 from pg_namespace where nspname = 'toolclad'"), "");
    assert.match(await diagnose({}), /^problem: .*set TOOLCLAD_SECRET_STATE_URL/);
    const notOwned = postgres.url.replace(/\w+$/, "postgres");
    assert.match(await diagnose(on(notOwned)), /^problem: .*does not let this account make/);
  });

  await step("run waits for the lock of a run on another machine", async () => {
    const run = (word) =>
      cli(project, ["run", "locked", "--arg", `word=${word}`], on(undefined, word));
    const first = run("first");
    await project.holding("first");
    project.release("second");
    const asking = `select 1 from pg_stat_activity where application_name = 'toolclad'
      and query like '%take_lease%' and backend_start > '${await postgres.sql("select now()")}'`;
    const second = run("second");
    await eventually(() => postgres.sql(asking), "the second to ask");
    const freedAt = Date.now();
    project.release("first");
    const [one, two] = (await Promise.all([first, second])).map(({ stdout }) => JSON.parse(stdout));
    assert.deepEqual([one.status, two.status], ["success", "success"]);
    assert.ok(Date.parse(two.timestamp) >= freedAt);
    assert.equal(await postgres.sql("select count(*) from toolclad.leases"), "0");
  });

  await step("the tools of a killed server end with it", async () => {
    await using server = await startHttp(project, ["--job-after", "0.01"], on());
    await using mcp = await connectHttp(server.url);
    const words = ["one", "two"];
    for (const word of words) await mcp.call("hold", { word });
    const tools = await Promise.all(words.map(project.holding));
    Deno.kill(server.pid, "SIGKILL");
    await Promise.all(tools.map(gone));
  });

  await step("a server whose [state] has changed refuses what needs it", async () => {
    await using server = await startHttp(project, ["--watch"], on());
    await using mcp = await connectHttp(server.url);
    project.write("toolclad.toml", "version = 1\n");
    await eventually(async () => {
      const response = await fetch(new URL("/readyz", server.url));
      return (await response.json()).status === "state_unavailable";
    });
    assert.match((await mcp.call("locked", { word: "a" })).text, /has changed .*: restart it/);
    assert.equal((await mcp.call("echo", { word: "a" })).data.status, "success");
    project.write("toolclad.toml", STATE);
  });

  await step("TLS is verified, or refused in words where the runtime would hang", async () => {
    makeCertificates(project);
    const data = await postgres.admin("show data_directory");
    for (const [from, to] of [["server.pem", "server.crt"], ["server.key", "server.key"]]) {
      Deno.writeFileSync(`${data}/${to}`, Deno.readFileSync(project.path(from)), { mode: 0o600 });
      Deno.chownSync(`${data}/${to}`, Deno.statSync(data).uid, null);
    }
    await postgres.admin("alter system set ssl = on");
    await postgres.stop();
    await postgres.start();
    const unknownAuthority = `${postgres.url}?sslmode=verify-full`;
    const trusted = await diagnose(on(`${unknownAuthority}&sslrootcert=${project.path("ca.pem")}`));
    if (/deno 1\./i.test((await cli(project, ["--version"])).stdout)) {
      return assert.match(trusted, /^problem: .*asks for TLS, which this binary's runtime cannot/);
    }
    assert.match(trusted, /ok: PostgreSQL .* its schema has version 1/);
    assert.match(await diagnose(on(unknownAuthority)), /^problem: .*(certificate|issuer)/i);
  });
});
