import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { outputOf, TOOLCLAD } from "../support/cli.ts";
import { mockServer } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { eventually, type TempProject, tempProject } from "../support/project.ts";
import {
  cliAs,
  processesWith,
  startAs,
  testAsEachUser,
  uniqueSeconds,
  type User,
  USERS,
} from "../support/users.ts";

const RUN = ["run", "tools/probe.clad.toml", "--json"];

/** Makes the tool `probe`, a shell script that runs in the root `work`. */
function writeProbe(project: TempProject, script: string, tool = "") {
  project.write("bin/probe", `#!/bin/sh\n${script}\n`, 0o755);
  project.write(
    "tools/probe.clad.toml",
    `[tool]\nname = "probe"\nbinary = "bin/probe"\ndescription = "A test"\n${tool}\n` +
      '[command]\nexec = ["bin/probe"]\ncwd = "work"\n[output]\nformat = "text"\n',
  );
}

function sandboxProject(root = "work") {
  return tempProject({
    "toolclad.toml": `[roots]\nwork = "${root}"\n`,
    "work/inside": "inside",
    "outside": "outside",
  });
}

/** The statuses of the same call, confined and then not. */
async function statuses(user: User, project: TempProject) {
  const confined = await cliAs(user, project, [...RUN, "--sandbox"]);
  return [confined.json.status, (await cliAs(user, project, RUN)).json.status];
}

testAsEachUser(["bwrap"], "only an unconfined tool reads outside its roots", async (user) => {
  using project = sandboxProject();
  writeProbe(project, "cat inside");
  assert.deepEqual(await statuses(user, project), ["success", "success"]);
  writeProbe(project, `cat ${project.path("outside")}`);
  assert.deepEqual(await statuses(user, project), ["error", "success"]);
});

testAsEachUser(["bwrap"], "a confined tool writes a root only if it says so", async (user) => {
  using project = sandboxProject();
  writeProbe(project, "touch new");
  assert.deepEqual(await statuses(user, project), ["error", "success"]);
  writeProbe(project, "touch granted", '[tool.sandbox]\nwrite = ["work"]');
  assert.deepEqual((await cliAs(user, project, RUN)).json.confinement, {
    sandbox: "bubblewrap",
    network: false,
    read: [],
    write: [project.path("work")],
  });
  assert.ok(existsSync(project.path("work/granted")));
});

testAsEachUser(["bwrap", "curl"], "a confined tool has no network unless it asks", async (user) => {
  using project = sandboxProject();
  await using server = mockServer();
  writeProbe(project, `curl -sS ${server.origin}`);
  assert.deepEqual(await statuses(user, project), ["error", "success"]);
  assert.equal(server.requests.length, 1);
  writeProbe(project, `curl -sS ${server.origin}`, "[tool.sandbox]\nnetwork = true");
  assert.equal((await cliAs(user, project, RUN)).json.results.raw_output, "ok");
});

testAsEachUser(["bwrap", "setsid"], "only an unconfined tool leaves a process", async (user) => {
  using project = sandboxProject();
  const seconds = uniqueSeconds();
  writeProbe(
    project,
    `setsid sleep ${seconds} & until [ "$(cat /proc/$!/comm)" = sleep ]; do :; done`,
  );
  assert.deepEqual(await statuses(user, project), ["success", "success"]);
  const left = processesWith(seconds);
  for (const pid of left) Deno.kill(pid, "SIGKILL");
  assert.equal(left.length, 1);
});

testAsEachUser(
  ["bwrap"],
  "a tool that can write the project cannot touch its rules",
  async (user) => {
    using project = sandboxProject(".");
    project.write("secrets.toml", 'key = "value"\n', 0o600);
    project.write("policies/all.cedar", "permit(principal, action, resource);");
    const attempts = [
      "touch allowed",
      "grep value secrets.toml",
      "cat policies/all.cedar",
      "touch policies/more.cedar",
      "ls .evidence/ledger",
      "touch toolclad.toml",
      "touch tools/new.clad.toml",
      "mv tools aside",
    ];
    const script = attempts.map((attempt) => `${attempt} >/dev/null && echo ${attempt}`).join("\n");
    writeProbe(project, `${script}\ntrue`, '[tool.sandbox]\nwrite = ["work"]');
    Deno.mkdirSync(project.path(".evidence/ledger"), { recursive: true, mode: 0o700 });
    const { json } = await cliAs(user, project, RUN, { TOOLCLAD_SECRETS_FILE: "secrets.toml" });
    assert.equal(json.results?.raw_output, "touch allowed\n", JSON.stringify(json));
  },
);

for (const [signal, flags] of [["SIGKILL", ["--sandbox"]], ["SIGINT", []]] as const) {
  testWith(["bwrap"], `${signal} to toolclad ${flags} ends the tool`, async () => {
    using project = sandboxProject();
    const seconds = uniqueSeconds();
    writeProbe(project, `sleep ${seconds} & wait`);
    const toolclad = startAs(USERS[0], project, [...TOOLCLAD, ...RUN, ...flags]);
    await eventually(() => processesWith(seconds).length > 0, "the tool to start");
    toolclad.kill(signal);
    assert.equal((await outputOf(toolclad)).code, signal === "SIGINT" ? 130 : 137);
    await eventually(() => processesWith(seconds).length === 0, "the tool to be gone");
  });
}

testWith(["bwrap"], "a host that forbids namespaces gets a refusal with the cure", async () => {
  using project = sandboxProject();
  writeProbe(project, "echo ran", "[tool.sandbox]");
  const restricted = "bwrap --unshare-user --disable-userns --cap-drop ALL --dev-bind / /".split(
    " ",
  );
  const under = (args: string[]) =>
    outputOf(
      startAs(USERS[0], project, [...restricted, ...TOOLCLAD, ...args], { PATH: "/usr/bin" }),
    );
  const { code, json: { error } } = await under(RUN);
  assert.deepEqual([code, error.code], [1, "guard_unavailable"]);
  assert.match(error.message, /the sandbox is unavailable: bwrap: .*; .*user namespaces/);
  const doctor = await under(["doctor"]);
  assert.equal(doctor.code, 1);
  assert.match(doctor.stdout, /problem +sandbox +the sandbox is unavailable.*\n +tools: probe/);
});

testWith(["bwrap"], "the dry run, the envelope and the ledger state the confinement", async () => {
  using project = sandboxProject();
  writeProbe(project, "true", "[tool.sandbox]");
  const stated = { sandbox: "bubblewrap", network: false, read: [project.path("work")], write: [] };
  for (const command of ["test", "run"]) {
    const { json } = await cliAs(USERS[0], project, [command, ...RUN.slice(1)]);
    assert.deepEqual(json.confinement, stated);
  }
  const [segment] = [...Deno.readDirSync(project.path(".evidence/ledger"))]
    .filter(({ name }) => name.endsWith(".jsonl"));
  const ledger = Deno.readTextFileSync(project.path(".evidence/ledger", segment.name));
  assert.ok(ledger.includes(JSON.stringify(stated)), ledger);
});
