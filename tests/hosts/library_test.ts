import assert from "node:assert/strict";
import { execute, GateDecision, loadManifest, openToolbox } from "../../mod.ts";
import {
  commandLines,
  exists,
  hostsProject,
  printed,
  script,
  statuses,
  tool,
} from "../support/hosts.ts";
import { httpToml, rejects } from "../support/manifests.ts";
import { eventually, withEnv } from "../support/project.ts";
import { startSshd, testWithSshd } from "../support/sshd.ts";

const config = (tools = '["*"]', extra = "") =>
  `${extra}
${["a", "b", "c"].map((name) => `[hosts.${name}]\nroots = { own = "$DIR/${name}" }`).join("\n")}
[host_groups.all]
hosts = ["a", "b", "c"]
tools = ${tools}`;

const HOLD = "touch began; until [ -e ../go ]; do sleep 0.02; done";
const TOOLS = {
  hello: tool(["echo", "hello"]),
  hold: script(HOLD, { tool: "read_only = false", command: 'cwd = "own"' }),
  count: script("mkdir ../busy || exit 9; sleep 0.05; rmdir ../busy", { command: 'cwd = "own"' }),
  remove: tool(["rm", "{file}"], {
    tool: "read_only = false",
    args: { file: 'type = "path", root = "own", kind = "file"' },
  }),
  rootless: tool(["cat", "{file}"], { args: { file: 'type = "path", root = "other"' } }),
  keyed: tool(["cat", "{key}"], { args: { key: 'type = "credential_file"' } }),
  littering: tool(["ls", "{_evidence_dir}"]),
  fetch: httpToml("https://example.com/"),
};
const FILES = { "a/file": "", "b/.keep": "", "c/file": "" };

testWithSshd([], "the library runs tools on hosts", async (t) => {
  await using sshd = await startSshd();
  using project = hostsProject(sshd, config(), TOOLS, FILES);
  using _temp = withEnv({ TMPDIR: project.dir });
  const closed = () => eventually(() => sshd.connections() === 0, "the connections to close");

  await t.step("execute closes its connection", async () => {
    const manifest = loadManifest(project.path("tools/hello.clad.toml"));
    assert.equal(printed(await execute(manifest, {}, { on: ["a"] })), "hello\n");
    await closed();
  });

  const toolbox = await openToolbox(project.path("tools"));
  const reconfigure = async (...args: Parameters<typeof config>) => {
    project.configure(config(...args));
    return await toolbox.reload();
  };
  const on = ["all"];
  try {
    await t.step("what cannot be held on a host is refused before any login", async () => {
      const before = sshd.logins();
      await rejects(
        toolbox.call("fetch", {}, { on }),
        "not_executable",
        /only a \[command\] tool can/,
      );
      await rejects(
        toolbox.call("littering", {}, { on }),
        "guard_unavailable",
        /\{_evidence_dir\}/,
      );
      await rejects(
        toolbox.call("keyed", { key: "k" }, { on }),
        "guard_unavailable",
        /a file on this machine/,
      );
      await rejects(
        toolbox.call("rootless", { file: "x" }, { on }),
        "unbound_root",
        /'other' is not bound on 'a'/,
      );
      await reconfigure(undefined, '[runtime]\nsandbox = "required"');
      await rejects(toolbox.call("hello", {}, { on }), "guard_unavailable", /sandbox_exempt/);
      assert.equal(sshd.logins(), before);
      await reconfigure(undefined, 'sandbox_exempt = ["h*"]\n[runtime]\nsandbox = "required"');
      const dry = await toolbox.call("hello", {}, { dryRun: true });
      assert.equal(dry.confinement.sandbox, "bubblewrap");
      const manifest = loadManifest(project.path("tools/hello.clad.toml"));
      await rejects(
        execute(manifest, {}, { on, sandbox: true }),
        "guard_unavailable",
        /without --sandbox/,
      );
      assert.equal(printed(await toolbox.call("hello", {}, { on })), "hello\n");
    });

    await t.step("max_concurrent bounds a read", async () => {
      await reconfigure(undefined, "max_concurrent = 1");
      const progress: unknown[] = [];
      const envelope = await toolbox.call("count", {}, {
        on,
        onProgress: ({ message }) => progress.push(message),
      });
      assert.equal(envelope.status, "success");
      assert.deepEqual(progress, ["a: success", "b: success", "c: success"]);
      await reconfigure();
    });

    await t.step("a change starts nowhere if any host rejects its path", async () => {
      await rejects(
        toolbox.call("remove", { file: "file" }, { on }),
        "invalid_arguments",
        /^on 'b': .*does not exist/,
      );
      assert.ok(exists(project.path("a/file")));
    });

    await t.step(
      "an approval is for these hosts, at these addresses, with these paths",
      async () => {
        const print = async (hosts: string[]) =>
          (await toolbox.call("hello", {}, { on: hosts, dryRun: true })).fingerprint;
        const prints = [await print(["a"]), await print(["b"]), await print(["a", "b"])];
        assert.equal(new Set(prints).size, 3);
        assert.equal(await print(["a"]), prints[0]);
        const after = (change: () => void) => ({
          on: ["a"],
          gate: () => (change(), GateDecision.approve("pat")),
        });
        const moved = after(() =>
          project.configure(config().replace("[hosts.a]", '[hosts.a]\nuser = "bash"'))
        );
        await rejects(
          toolbox.call("hello", {}, moved),
          "policy_denied",
          /its hosts, or what it would run on them changed/,
        );
        await reconfigure();
        const relinked = after(() => {
          Deno.renameSync(project.path("a/file"), project.path("a/other"));
          Deno.symlinkSync("other", project.path("a/file"));
        });
        await rejects(
          toolbox.call("remove", { file: "file" }, relinked),
          "policy_denied",
          /while the call waited/,
        );
      },
    );

    await t.step("cancelling skips the hosts whose turn has not come", async () => {
      const stop = new AbortController();
      const running = toolbox.call("hold", {}, { on, signal: stop.signal });
      await eventually(() => exists(project.path("a/began")), "the first host to start");
      stop.abort();
      assert.deepEqual(statuses(await running), ["a error", "b skipped", "c skipped"]);
      Deno.removeSync(project.path("a/began"));
    });

    await t.step(
      "a grant that is withdrawn stops a call that is on its way through the hosts",
      async () => {
        const running = toolbox.call("hold", {}, { on });
        await eventually(() => exists(project.path("a/began")), "the first host to start");
        assert.equal(await reconfigure('["hello"]'), true);
        assert.equal(toolbox.list().find(({ name }) => name === "hold")!.on, undefined);
        project.write("go", "");
        const envelope = await running;
        assert.deepEqual(statuses(envelope), ["a success", "b error", "c skipped"]);
        assert.match(envelope.error!, /'hold' is not granted on b/);
      },
    );

    await t.step("a connection that died between calls is replaced", async () => {
      const before = sshd.logins();
      sshd.signalConnections("SIGKILL");
      const isOwnSsh = (line: string) => line.includes(project.path("toolclad-ssh-"));
      await eventually(() => !commandLines().some(isOwnSsh), "ssh to notice");
      assert.equal(printed(await toolbox.call("hello", {}, { on })), "hello\n");
      assert.equal(sshd.logins(), before + 3);
    });
  } finally {
    await toolbox.close();
  }
  await closed();
});
