/** Each way in which a host can fail, and what is left behind when it does. */
import assert from "node:assert/strict";
import { cli, outputOf, startCli } from "../support/cli.ts";
import { commandLines, exists, hostsProject, printed, script, tool } from "../support/hosts.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { freePort } from "../support/mock_server.ts";
import { eventually } from "../support/project.ts";
import { startSshd, testWithSshd } from "../support/sshd.ts";
import { processesWith, uniqueSeconds } from "../support/users.ts";

const TOOLS = {
  hello: tool(["echo", "hello"]),
  slow: script(
    'echo ran >>"$2"; sleep $1 & sleep $1',
    {
      args: { seconds: 'type = "literal_text", required = true' },
      tool: "read_only = false",
    },
    "{seconds}",
    "{_root:state}/runs",
  ),
};
const ONE_HOST = '[hosts.web1]\ntools = ["*"]\nroots = { state = "$DIR" }';

testWithSshd([], "each failure to log in has its own message and cure", async () => {
  await using sshd = await startSshd({ settings: ["Banner /etc/passwd"] });
  const closed = freePort();
  const hosts = {
    fine: "",
    down: `port = ${closed}`,
    behind: `port = ${closed}\njump = "fine"`,
    stranger: 'user = "stranger"',
    locked: 'user = "nologin"',
    changed: "",
    unknown: "",
    through_unknown: 'jump = "unknown"',
  };
  using project = hostsProject(
    sshd,
    Object.entries(hosts).map(([name, keys]) => `[hosts.${name}]\n${keys}\n`).join("") +
      `[host_groups.all]\nhosts = ${JSON.stringify(Object.keys(hosts))}\ntools = ["hello"]`,
    { hello: TOOLS.hello },
  );
  const other = project.write(
    "other_keys",
    `[127.0.0.1]:${sshd.port} ${Deno.readTextFileSync(sshd.path("key.pub"))}`,
  );
  const [none, forwarded] = [project.write("no_keys", ""), project.path("forwarded.sock")];
  // The operator's own settings loosen nothing, for a host or for its jump.
  Deno.writeTextFileSync(
    sshd.config,
    `StrictHostKeyChecking no\nBatchMode no\nLogLevel DEBUG\nRequestTTY force
ForkAfterAuthentication yes
StdinNull yes
SessionType none
LocalForward ${forwarded} 127.0.0.1:${sshd.port}
PermitLocalCommand yes\nLocalCommand touch ${forwarded}
Host changed\nUserKnownHostsFile ${other}\nHost unknown\nUserKnownHostsFile ${none}
${Deno.readTextFileSync(sshd.config)}`,
  );
  const { code, json } = await cli(project, ["run", "hello", "--on", "all"]);
  const { fine, ...failed } = json.results.hosts;
  assert.deepEqual([code, json.status], [3, "error"]);
  assert.match(
    json.error,
    /^failed on 7 of 8 hosts \(down, behind, stranger, locked, changed and 2 more\); on down: /,
  );
  assert.deepEqual(fine, {
    status: "success",
    scan_id: fine.scan_id,
    exit_code: 0,
    results: { raw_output: "hello\n" },
  });
  const expected = {
    down: /^it is unreachable \(.*Connection refused\): check its address/,
    behind: /^it is unreachable \(stdio forwarding failed\)/,
    stranger:
      /^the login was refused \(stranger@.*\): check the user.*`ssh -F \S+ -l stranger stranger`/,
    locked: /^the login gave no shell \(This account is currently not available/,
    changed: /^the host key has changed .*ssh-keygen -R/,
    unknown: /^the host key is not known .*check the fingerprint/,
    through_unknown: /^the host key is not known/,
  };
  for (const [name, message] of Object.entries(expected)) {
    assert.match(failed[name].error, message);
    assert.deepEqual([failed[name].status, failed[name].exit_code], ["error", undefined]);
  }
  assert.deepEqual([Deno.readTextFileSync(none), exists(forwarded)], ["", false]);

  const doctor = await cli(project, ["doctor", "--on", "fine,changed", "--json"]);
  const logins = doctor.json.findings.filter(({ check }) => check === "login");
  assert.deepEqual([doctor.code, ...logins.map(({ status }) => status)], [1, "ok", "problem"]);
  assert.match(logins[1].message, /^changed: the host key has changed/);
});

testWithSshd(["ssh-agent"], "the agent is used to log in, and is not forwarded", async () => {
  await using sshd = await startSshd();
  const peek = script("tr '\\0' '\\n' </proc/$PPID/environ; cat ~/seen");
  using project = hostsProject(sshd, '[hosts.web1]\nuser = "bash"\ntools = ["*"]', { peek });
  const env = { SSH_AUTH_SOCK: project.path("agent.sock") };
  const quiet = { stdout: "null", stderr: "null" } as const;
  await using agent = new Deno.Command("ssh-agent", {
    args: ["-D", "-a", env.SSH_AUTH_SOCK],
    ...quiet,
  }).spawn();
  await eventually(() => exists(env.SSH_AUTH_SOCK), `agent ${agent.pid} to start`);
  await new Deno.Command("ssh-add", { args: [sshd.path("key")], env, ...quiet }).output();
  Deno.removeSync(sshd.path("key"));
  const config = Deno.readTextFileSync(sshd.config).replace(
    "IdentityAgent none",
    "ForwardAgent yes",
  );
  Deno.writeTextFileSync(sshd.config, config);
  Deno.writeTextFileSync(sshd.path("home/bash/.bashrc"), 'echo "agent=$SSH_AUTH_SOCK." >>~/seen\n');
  const text = printed((await cli(project, ["run", "peek", "--on", "web1"], { env })).json);
  assert.deepEqual([...new Set(text.match(/agent=.*/g))], ["agent=."]);
});

testWithSshd([], "the remote group ends when toolclad is interrupted or killed", async () => {
  await using sshd = await startSshd();
  using project = hostsProject(sshd, ONE_HOST, TOOLS);
  for (const signal of ["SIGINT", "SIGKILL"] as const) {
    const seconds = uniqueSeconds();
    const args = ["run", "slow", "--on", "web1", "--arg", `seconds=${seconds}`];
    const child = startCli(project, args, { env: { TMPDIR: project.dir } });
    await child.stdin.close();
    await eventually(() => processesWith(seconds).length >= 3, "the tool to start");
    const ownSsh = () =>
      commandLines().filter((line) => line.includes(`${project.dir}/toolclad-ssh-`));
    assert.equal(ownSsh().length, 2);
    child.kill(signal);
    const output = await outputOf(child);
    if (signal === "SIGINT") {
      assert.deepEqual([output.code, output.json.error], [130, "on web1: the call was cancelled"]);
      assert.ok(
        ![...Deno.readDirSync(project.dir)].some(({ name }) => name.startsWith("toolclad-ssh")),
      );
    }
    await eventually(() => processesWith(seconds).length === 0, "the tool to end");
    await eventually(
      () => ownSsh().length === 0 && sshd.connections() === 0,
      "the connection to close",
    );
  }
  // What the killed one left goes when a later one connects.
  const folders = () =>
    [...Deno.readDirSync(project.dir)].filter(({ name }) => name.startsWith("toolclad-ssh"));
  assert.equal(folders().length, 1);
  Deno.utimeSync(project.path(folders()[0].name), 0, 0);
  await cli(project, ["run", "hello", "--on", "web1"], { env: { TMPDIR: project.dir } });
  assert.deepEqual(folders(), []);
});

testWithSshd(
  [],
  "after a lost connection the outcome is unknown, and nothing is run again",
  async () => {
    await using sshd = await startSshd();
    using project = hostsProject(sshd, ONE_HOST, TOOLS);
    await using server = await connectStdio(project);
    const call = async (name: string, args = {}) =>
      (await server.finish(await server.call(name, { on: ["web1"], ...args }))).data;
    const seconds = uniqueSeconds();
    const running = call("slow", { seconds });
    await eventually(() => processesWith(seconds).length >= 3, "the tool to start");
    sshd.signalConnections("SIGKILL");
    const { status, exit_code, error } = (await running).results.hosts.web1;
    assert.deepEqual([status, exit_code], ["error", -1]);
    assert.match(error, /^the connection was lost during the call, so the tool may have run/);
    await eventually(() => processesWith(seconds).length === 0, "the tool to end");
    assert.equal(printed(await call("hello")), "hello\n");
    assert.deepEqual([Deno.readTextFileSync(project.path("runs")), sshd.logins()], ["ran\n", 2]);
  },
);
