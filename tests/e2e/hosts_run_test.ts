/** What holds for a tool on this machine holds for it on a host. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { holdsFor, soup } from "../fuzz/support.ts";
import {
  commandLines,
  exists,
  hostsProject,
  printed,
  script,
  statuses,
  tool,
} from "../support/hosts.ts";
import { cli } from "../support/cli.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { eventually } from "../support/project.ts";
import { SHELLS, startSshd, testWithSshd } from "../support/sshd.ts";
import { processesWith, uniqueSeconds } from "../support/users.ts";

const TEXT = 'type = "literal_text", multiline = true, allow_leading_dash = true';
const SECONDS = { seconds: 'type = "literal_text", required = true' };
const FILE = {
  file: 'type = "path", root = "logs", kind = "file", required = true, allow_absolute = true',
};
const SECRET = `s3cret-${crypto.randomUUID()}`;
const PIPE = (...exec: string[]) => `[[command.pipe]]\nexec = ${JSON.stringify(exec)}\n`;

const TOOLS = {
  words: tool(["printf", "<%s>", "{words}"], {
    args: { words: `${TEXT}, list = true, max_items = 20` },
  }),
  count: tool(["wc", "-c"], { args: { text: TEXT }, command: 'stdin = "{text}"' }),
  exit: script("echo out; echo err >&2; exit $1", { args: SECONDS }, "{seconds}"),
  die: script("kill -s KILL $$"),
  variables: script('echo "$GREETING|$TOKEN|$SSH_AUTH_SOCK|$SSH_CONNECTION|$FROM_RC|$PATH"', {
    command: 'env = { GREETING = "it\'s\\n$(me)", TOKEN = "{_secret:token}" }',
  }),
  holder: script("sleep $1", {
    args: { ...SECONDS, text: `${TEXT}, sensitive = true` },
    command: 'stdin = "{text}"\nenv = { TOKEN = "{_secret:token}" }',
  }, "{seconds}"),
  where: tool(["pwd"], { command: 'cwd = "logs"' }),
  scratch: script("pwd; stat -c %a ..; ls -A; touch left"),
  limited: script("ulimit -n; ulimit -c", { tool: "limits = { nofile = 37 }" }),
  unlimitable: tool(["true"], { tool: "limits = { nofile = 9000000000 }" }),
  read: tool(["cat", "{file}"], { args: FILE }),
  report: script(
    'echo noise; printf "{\\"a\\":1}" >"$1"',
    { output: 'format = "json"' },
    "{_output_file}",
  ),
  relink: script('ln -sf /etc/passwd "$1"', {}, "{_output_file}"),
  flood: tool(["seq", "200000"], { output: "max_bytes = 1000" }),
  large: tool(["seq", "400000"], { output: "max_bytes = 4000000" }),
  stubborn: script("trap '' TERM; echo begun; sleep $1 & sleep $1", {
    args: SECONDS,
    tool: "timeout_seconds = 2",
  }, "{seconds}"),
  straggler: script("sleep $1 & echo done", { args: SECONDS }, "{seconds}"),
  modern: tool(["cat", "/dev/null"], { tool: 'programs.cat.min_version = "8.0"' }),
  helped: script('echo "$TOOLCLAD_PROGRAM_CAT"', { tool: 'programs.cat.min_version = "8.0"' }),
  future: tool(["cat", "/dev/null"], { tool: 'programs.cat.min_version = "999"' }),
  absent: tool(["no-such-program"]),
  piped: tool(["seq", "1000000"], { command: PIPE("grep", "7$") + PIPE("head", "-n", "2") }),
  broken: tool(["ls", "/no/such"], { command: PIPE("cat") }),
  scripted:
    '[tool]\nname = "probe"\nbinary = "sh"\n[args.who]\ntype = "string"\n[command]\nexecutor = "scripts/greet.sh"\n[output]\n',
  boxed: tool(["true"], { tool: "sandbox = { network = false }" }),
};

const CONFIG = `
${SHELLS.map((shell) => `[hosts.${shell}]\nuser = "${shell}"`).join("\n")}
[hosts.far]
jump = "bash"
[host_groups.shells]
hosts = ${JSON.stringify(SHELLS)}
[host_groups.all]
hosts = ["shells", "far"]
tools = ["*"]
roots = { logs = { path = "$DIR/link-to-logs", deny = ["*.key"] } }
`;

const AWKWARD = [
  ...`'"\\!$\`*?~#%&|;<>(){}[]\n\r\t é😀ā`,
  "\\\\",
  "$(id)",
  "${x}",
  "$nl",
  "!!",
  "-n",
  "a",
];

testWithSshd([...SHELLS, "prlimit"], "a tool keeps every guarantee on a host", async (t) => {
  await using sshd = await startSshd();
  using project = hostsProject(sshd, CONFIG, TOOLS, {
    "logs/app.log": "inside\n",
    "logs/tls.key": "denied\n",
    "private.txt": "outside\n",
  });
  project.write("scripts/greet.sh", '#!/bin/sh -e\necho "it\'s $TOOLCLAD_ARG_WHO"\n', 0o755);
  const links = {
    "link-to-logs": "logs",
    "logs/current": "app.log",
    "logs/out": "../private.txt",
    "logs/innocent": "tls.key",
    "logs/loop": "loop",
  };
  for (const [name, target] of Object.entries(links)) Deno.symlinkSync(target, project.path(name));
  for (const file of ["bash/.bashrc", "zsh/.zshenv", "tcsh/.tcshrc"]) {
    const variable = file.includes("csh") ? "setenv FROM_RC 1" : "export FROM_RC=1";
    const text = `echo welcome; sh -c 'echo "Permission denied (publickey)." >&2'; ${variable}\n`;
    Deno.writeTextFileSync(sshd.path("home", file), text);
  }
  const env = { TOOLCLAD_SECRET_TOKEN: SECRET, TOOLCLAD_KILL_GRACE_MS: "200" };
  await using server = await connectStdio(project, [], { env });
  const reply = async (name: string, args = {}, extra = {}) =>
    server.finish(await server.call(name, { on: ["dash"], ...args }, extra));
  const call = async (name: string, args = {}) => {
    const { data, text } = await reply(name, args);
    return data ?? assert.fail(text);
  };
  const failure = async (name: string, args = {}) => (await call(name, args)).results.hosts.dash;

  await t.step("any argv arrives as it was sent, under each login shell and through a jump", () => {
    const word = soup(AWKWARD).filter((text) =>
      /^[^@]/.test(text) && !/[^\P{Cc}\t\r\n]|\p{Cs}/u.test(text)
    );
    return holdsFor(fc.array(word, { minLength: 4, maxLength: 12 }), 8, async (words) => {
      const { results, error } = await call("words", { words, on: ["all"] });
      assert.deepEqual(Object.keys(results.hosts), [...SHELLS, "far"]);
      for (const [name, host] of Object.entries<{ results; stderr }>(results.hosts)) {
        assert.equal(
          host.results.raw_output,
          words.map((one) => `<${one}>`).join(""),
          `${name} ${error}`,
        );
        assert.equal(host.stderr, undefined, name);
      }
    });
  });

  await t.step("connections are reused, and the envelope names the boundary", async () => {
    const before = sshd.logins();
    const envelope = await call("words", { words: ["a"], on: ["all"] });
    assert.equal(sshd.logins(), before);
    assert.deepEqual(envelope.confinement, { sandbox: "none", boundary: "remote_account" });
    // One login each, and one more at the jump.
    assert.equal(before, SHELLS.length + 2);
  });

  await t.step("stdin, variables and the working folder", async () => {
    assert.equal(printed(await call("count", { text: "é\n".repeat(5000) })).trim(), "15000");
    assert.equal(printed(await call("count")).trim(), "0");
    assert.equal(
      printed(await call("variables", { on: ["bash"] })),
      "it's\n$(me)|[redacted]||||/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n",
    );
    assert.equal(printed(await call("where")), `${project.path("logs")}\n`);
    const [dir, ...rest] = printed(await call("scratch")).split("\n");
    assert.deepEqual(rest, ["700", ""]);
    await eventually(
      () => !exists(`${dir}/..`) && !exists(dir.replace(/\/work$/, "")),
      "the scratch folder to go",
    );
  });

  await t.step("no secret is on a command line, and cancelling ends the tool", async () => {
    const [seconds, stop] = [uniqueSeconds(), new AbortController()];
    const running = reply("holder", { seconds, text: SECRET }, { signal: stop.signal }).catch(
      () => {},
    );
    await eventually(() => processesWith(seconds).length > 0, "the tool to start");
    assert.deepEqual(commandLines().filter((line) => line.includes(SECRET)), []);
    stop.abort();
    await running;
    await eventually(() => processesWith(seconds).length === 0, "the tool to end");
  });

  await t.step(
    "an exit code is the tool's own, 255 included, and a signal is told from it",
    async () => {
      for (const code of [255, 137, 1]) {
        const host = await failure("exit", { seconds: `${code}` });
        assert.deepEqual([host.exit_code, host.stderr, host.results], [code, "err\n", {
          raw_output: "out\n",
        }]);
        assert.equal(host.error, `Process exited with code ${code}: err`);
      }
      const { exit_code, error } = await failure("die");
      assert.deepEqual([exit_code, error], [-1, "Process was ended by SIGKILL"]);
    },
  );

  await t.step("limits bind, or the tool does not start", async () => {
    assert.equal(printed(await call("limited")), "37\n0\n");
    assert.match((await failure("unlimitable")).error, /cannot apply \[tool.limits\] there/);
    const { output_truncated, warnings, results } = await call("flood");
    assert.equal(results.hosts.dash.results.raw_output.length, 1000);
    assert.equal(output_truncated, true);
    assert.match(warnings[0], /^On dash: The output was cut/);
  });

  await t.step("a large result of several hosts is read through its handle", async () => {
    const { result_handle } = await call("large", { on: ["dash", "bash"] });
    const query = "length(hosts.bash.results.raw_output)";
    const { text } = await server.call("toolclad_read_result", { result_handle, query });
    assert.match(text, /\b2688895\b/);
  });

  await t.step("paths are held to the host's root, with links followed there", async () => {
    for (
      const file of [
        "app.log",
        "current",
        project.path("logs/app.log"),
        project.path("link-to-logs/current"),
      ]
    ) {
      const envelope = await call("read", { file });
      assert.equal(printed(envelope), "inside\n");
      assert.equal(envelope.command, `cat ${project.path("logs/app.log")}`);
    }
    const refusals = {
      out: /escapes the root 'logs' through a symbolic link/,
      [project.path("private.txt")]: /is outside the root 'logs'/,
      "tls.key": /is denied by '\*\.key'/,
      innocent: /is denied by '\*\.key'/,
      loop: /too many levels of symbolic links/,
      missing: /names a regular file that does not exist/,
      ".": /is not a regular file/,
    };
    for (const [file, rule] of Object.entries(refusals)) {
      const { isError, text, data } = await reply("read", { file });
      assert.ok(isError && !data?.scan_id, text);
      assert.match(text, rule);
    }
  });

  await t.step("{_output_file} comes back, but never through a link", async () => {
    assert.deepEqual((await call("report")).results.hosts.dash.results, { a: 1 });
    assert.match((await failure("relink")).error, /left no regular file/);
  });

  await t.step("the group ends at the deadline, and when the tool exits", async () => {
    const seconds = uniqueSeconds();
    const envelope = await call("stubborn", { seconds });
    assert.deepEqual([envelope.status, ...statuses(envelope)], ["timeout", "dash timeout"]);
    assert.equal(envelope.results.hosts.dash.results.raw_output, "begun\n");
    assert.equal(envelope.warnings, undefined);
    assert.equal(printed(await call("straggler", { seconds })), "done\n");
    await eventually(() => processesWith(seconds).length === 0, "the group to end");
  });

  await t.step("programs and their versions are the host's", async () => {
    assert.equal(printed(await call("modern")), "");
    assert.equal(printed(await call("helped")), "/usr/bin/cat\n");
    assert.match(
      (await failure("future")).error,
      /'cat' must be version 999 or later, but the host's is \d/,
    );
    assert.match(
      (await failure("absent")).error,
      /has no program 'no-such-program': install it there/,
    );
  });

  await t.step("pipes and the project's own scripts", async () => {
    assert.equal(printed(await call("piped")), "7\n17\n");
    assert.match((await failure("broken")).error, /^Stage 1 of the pipe \(ls\) exited with code 2/);
    assert.equal(printed(await call("scripted", { who: "me" })), "it's me\n");
  });

  await t.step("doctor says how far a root's denials reach", async () => {
    const { findings } = (await cli(project, ["doctor", "--on", "dash", "--json"], { env })).json;
    const warnings = findings.filter(({ check, status }) =>
      check === "roots" && status === "warning"
    );
    assert.match(
      warnings[0].message,
      /^dash: what the root 'logs' denies is refused only as an argument/,
    );
  });

  await t.step("a sandbox cannot be held there, so it refuses the call", async () => {
    assert.match(
      (await reply("boxed")).text,
      /asks for \[tool.sandbox\], which cannot be held on a host/,
    );
  });
});
