/** Real sudo, with a sudoers file that only the tests' sshd sees. */
import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { exists, hostsProject, printed, script, tool } from "../support/hosts.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { eventually } from "../support/project.ts";
import { startSshd, testWithSshdAsRoot } from "../support/sshd.ts";
import { processesWith, uniqueSeconds } from "../support/users.ts";

const SECRET = "hunter2-hunter2";
const KILL = "/usr/bin/kill -s TERM 0, /usr/bin/kill -s KILL 0";
const SUDOERS = `
Defaults:deploy env_keep += "TOKEN MODE"
deploy ALL=(root) NOPASSWD: ${KILL}, /usr/bin/id -un, /usr/bin/printenv, /usr/bin/cat, /usr/bin/sh
deploy ALL=(root) NOPASSWD: /usr/bin/prlimit --core\\=0 --nofile\\=41\\:41 -- /usr/bin/grep open /proc/self/limits
admin ALL=(ALL) NOPASSWD: ALL
guest ALL=(ALL) ALL
guest ALL=(root) NOPASSWD: /usr/bin/id`;

const TOOLS = {
  plain: tool(["id", "-un"]),
  whoami: tool(["id", "-un"]),
  unlisted: tool(["id", "-u", "a,b"]),
  search: tool(["grep", "root", "/etc/passwd"], { command: "success_exit_codes = [0, 1]" }),
  piped: tool(["id", "-un"], { command: '[[command.pipe]]\nexec = ["cat"]' }),
  half_piped: tool(["id", "-un"], {
    command: '[[command.pipe]]\nexec = ["grep", "root"]\nsuccess_exit_codes = [0, 1]',
  }),
  greps: tool(["grep", "root", "/etc/passwd"], {
    command: `success_exit_codes = [0, 1]\n${
      '[[command.pipe]]\nexec = ["grep", "root"]\nsuccess_exit_codes = [0, 1]\n'.repeat(3)
    }`,
    output: "max_bytes = 3",
  }),
  terse: tool(["grep", "root", "/etc/passwd"], {
    command: "success_exit_codes = [0, 1]",
    output: "max_bytes = 3",
  }),
  noisy: tool(["sh", "-c", "seq 6 >&2; printf end >&2; echo out; exit 1"], {
    tool: "allow_interpreter = true",
    command: 'success_exit_codes = [1]\n[[command.pipe]]\nexec = ["cat"]',
  }),
  told: tool(["id", "{text}"], { args: { text: 'type = "literal_text", multiline = true' } }),
  whispered: tool(["id", "{text}"], { args: { text: 'type = "literal_text", sensitive = true' } }),
  secret: tool(["printenv", "TOKEN", "MODE"], {
    command: 'env = { TOKEN = "{_secret:token}", MODE = "m" }',
  }),
  unkept: tool(["printenv", "OTHER"], { command: 'env = { OTHER = "{_secret:token}" }' }),
  limited: tool(["grep", "open", "/proc/self/limits"], { tool: "limits = { nofile = 41 }" }),
  read: tool(["cat", "{file}"], {
    args: { file: 'type = "path", root = "data", required = true' },
  }),
  stubborn: script("trap '' TERM; sleep $1 & sleep $1", {
    args: { seconds: 'type = "literal_text", required = true' },
    tool: "timeout_seconds = 3",
  }, "{seconds}"),
};

const CONFIG = `
${["deploy", "admin", "guest"].map((user) => `[hosts.${user}]\nuser = "${user}"`).join("\n")}
[host_groups.all]
hosts = ["deploy", "admin", "guest"]
tools = ["*"]
sudo = ${JSON.stringify(Object.keys(TOOLS).filter((name) => name !== "plain"))}
roots = { data = "$DIR/data" }`;

testWithSshdAsRoot(["sudo", "/usr/bin/kill", "prlimit"], "tools run through sudo", async (t) => {
  await using sshd = await startSshd({ sudoers: SUDOERS });
  using project = hostsProject(sshd, CONFIG, TOOLS, { "data/closed/.keep": "" });
  project.write("data/roots_own", "for root\n", 0o600);
  Deno.symlinkSync(project.path("toolclad.toml"), project.path("data/closed/link"));
  Deno.chmodSync(project.path("data/closed"), 0o700);
  const env = { TOOLCLAD_SECRET_TOKEN: SECRET, TOOLCLAD_KILL_GRACE_MS: "200" };
  await using server = await connectStdio(project, [], { env });
  const reply = async (name: string, host = "deploy", args = {}) =>
    server.finish(await server.call(name, { on: [host], ...args }));
  const call = async (...args: Parameters<typeof reply>) => (await reply(...args)).data;
  const sudoLog = () => Deno.readTextFileSync(sshd.path("sudo.log"));

  await t.step(
    "under a rule that names the exact command, and only where it is granted",
    async () => {
      assert.equal(printed(await call("plain")), "deploy\n");
      assert.equal(exists(sshd.path("sudo.log")), false);
      const envelope = await call("whoami");
      assert.equal(printed(envelope), "root\n");
      assert.deepEqual(envelope.confinement, {
        sandbox: "none",
        boundary: "remote_account",
        sudo: true,
      });
      assert.match(sudoLog(), /deploy : .*COMMAND=\/usr\/bin\/id -un$/m);
      assert.equal(printed(await call("piped")), "root\n");
      assert.match(printed(await call("limited")), /Max open files +41 +41/);
    },
  );

  await t.step(
    "a missing rule is given in full, and is never taken for 'nothing found'",
    async () => {
      assert.match(
        (await call("unlisted")).error,
        /sudo wants a password for \/usr\/bin\/id -u a,b; add to sudoers there: `deploy ALL=\(root\) NOPASSWD: \/usr\/bin\/id -u a\\,b`/,
      );
      for (const name of ["search", "half_piped"]) {
        const { status, error } = await call(name);
        assert.equal(status, "error");
        assert.match(error, /sudo wants a password for .*\/usr\/bin\/grep root/);
      }
    },
  );

  await t.step(
    "nor when the stages of a pipe are refused all at once, or little of stderr is kept",
    async () => {
      for (const name of ["terse", ...Array(10).fill("greps")]) {
        assert.match(
          (await call(name)).error,
          /sudo wants a password for \/usr\/bin\/grep root \/etc\/passwd/,
        );
      }
      const noisy = await call("noisy");
      assert.deepEqual([printed(noisy), noisy.results.hosts.deploy.stderr], [
        "out\n",
        "1\n2\n3\n4\n5\n6\nend",
      ]);
    },
  );

  await t.step("no rule is shown for a sensitive value or a script", async () => {
    const whispered = await call("whispered", "deploy", { text: "c2VjcmV0:dG9rZW4==" });
    assert.match(whispered.error, /for \/usr\/bin\/id; its arguments hold a sensitive value/);
    assert.doesNotMatch(JSON.stringify(whispered), /c2VjcmV0/);
    assert.match(
      (await call("told", "deploy", { text: "a\nb" })).error,
      /for \/usr\/bin\/id; the tool runs a script/,
    );
  });

  await t.step("what could not be ended is not started", async () => {
    const { error } = await call("whoami", "guest");
    assert.ok(
      error.endsWith(
        `so none is started; add to sudoers there: \`guest ALL=(root) NOPASSWD: ${KILL}\``,
      ),
      error,
    );
    assert.doesNotMatch(sudoLog(), /guest : .*COMMAND=\/usr\/bin\/id/);
  });

  await t.step("variables arrive or the call fails, and sudo logs no secret", async () => {
    for (const host of ["deploy", "admin"]) {
      assert.equal(printed(await call("secret", host)), "[redacted]\nm\n");
    }
    assert.equal(printed(await call("unkept", "admin")), "[redacted]\n");
    assert.match((await call("unkept")).error, /Defaults:deploy env_keep \+= "OTHER"/);
    assert.ok(!sudoLog().includes(SECRET));
  });

  await t.step("root follows no link that the account could not check", async () => {
    assert.equal(printed(await call("read", "deploy", { file: "roots_own" })), "for root\n");
    const { isError, text } = await reply("read", "deploy", { file: "closed/link" });
    assert.ok(isError);
    assert.match(text, /may not search a folder on the way/);
  });

  await t.step("the deadline ends root's processes, though they ignore SIGTERM", async () => {
    const seconds = uniqueSeconds();
    const running = call("stubborn", "deploy", { seconds });
    const asRoot = () =>
      processesWith(seconds).filter((pid) =>
        /^Name:\tsleep[^]*^Uid:\t0\t/m.test(Deno.readTextFileSync(`/proc/${pid}/status`))
      );
    await eventually(() => asRoot().length === 2, "the tool to start");
    const { status, warnings } = await running;
    assert.deepEqual([status, warnings], ["timeout", undefined]);
    await eventually(() => processesWith(seconds).length === 0, "the group to end");
  });

  await t.step("doctor finds each missing rule, and runs no tool", async () => {
    const before = sudoLog().length;
    const { json } = await cli(project, ["doctor", "--on", "all", "--json"], { env });
    const problems = json.findings.filter(({ status }) => status === "problem")
      .map(({ check, message, tools }) =>
        `${check} ${message.split(";")[0]} (${tools.length > 4 ? "all" : tools})`
      );
    assert.deepEqual(problems, [
      "sudo deploy: sudo wants a password for '/usr/bin/grep' (greps,half_piped,search,terse)",
      "sudo deploy: sudo will not pass on the tool's variables (unkept)",
      "sudo guest: sudo wants a password for the command that ends a tool, so none is started (all)",
    ]);
    assert.match(JSON.stringify(json.findings), /grep ARGUMENTS`, where ARGUMENTS are those/);
    assert.doesNotMatch(sudoLog().slice(before), /COMMAND=(?!list|\/usr\/bin\/kill)/);
  });
});
