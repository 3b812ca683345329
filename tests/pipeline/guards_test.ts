import assert from "node:assert/strict";
import {
  execute,
  GateDecision,
  loadManifest,
  loadManifestFromString,
  loadManifestWithOptions,
  openToolbox,
} from "../../mod.ts";
import { argsToml, commandToml, refuses, rejects } from "../support/manifests.ts";
import { existsSync } from "node:fs";
import { deferred } from "../../src/core/async.ts";
import { eventually, libraryProject } from "../support/project.ts";

const SCOPE = '[scope]\nallowed_domains = ["example.com"]';
const PROBE = commandToml(["echo", "{host}", "{file}"], {
  tool: "human_approval = true",
  args: argsToml({
    host: 'type = "scope_target", scope_check = true, default = "example.com"',
    file: 'type = "path", root = "data", default = "link"',
  }),
});

function waitingProject() {
  const project = libraryProject({
    "toolclad.toml": 'roots.data = "data"',
    "scope/scope.toml": SCOPE,
    "tools/probe.clad.toml": PROBE,
    "data/a": "",
  });
  Deno.symlinkSync("a", project.path("data/link"));
  return project;
}

function ledgerOf(project) {
  return Deno.readTextFileSync(`${project.evidence}/ledger/000000000001.jsonl`).trim().split("\n")
    .map((line) => JSON.parse(line));
}

const CHANGES = [
  [
    "the scope is narrowed",
    (p) => p.write("scope/scope.toml", "[scope]"),
    "out_of_scope",
    /while the call waited.*not in scope/s,
  ],
  [
    "the sandbox is required",
    (p) => p.write("toolclad.toml", 'roots.data = "data"\nruntime.sandbox = "required"'),
    "policy_denied",
    /its confinement changed/,
  ],
  [
    "the manifest is deleted",
    (p) => Deno.removeSync(p.path("tools/probe.clad.toml")),
    "policy_denied",
    /its manifest.* was removed/,
  ],
  [
    "the manifest is edited",
    (p) => p.write("tools/probe.clad.toml", PROBE.replace('"{file}"', '"x"')),
    "policy_denied",
    /its manifest changed/,
  ],
  [
    "a policy appears",
    (p) => p.write("policies/a.cedar", "forbid (principal, action, resource);"),
    "policy_denied",
    /forbidden by Cedar/,
  ],
  [
    "the operator names another program",
    (p) => p.write("toolclad.toml", 'roots.data = "data"\nruntime.programs.echo = "/bin/false"'),
    "policy_denied",
    /where its programs are found changed/,
  ],
  [
    "a link is turned",
    (p) => (Deno.removeSync(p.path("data/link")), Deno.symlinkSync("b", p.path("data/link"))),
    "policy_denied",
    /what its arguments lead to changed/,
  ],
];

for (const [what, change, code, message] of CHANGES) {
  Deno.test(`a waiting call is refused when ${what}, however it was made`, async () => {
    for (const way of ["execute", "toolbox", "reloaded toolbox"]) {
      using project = waitingProject();
      const toolbox = await openToolbox(project.dir, { ledger: true });
      const gate = async () => {
        change(project);
        if (way === "reloaded toolbox") await toolbox.reload();
        return GateDecision.approve("ada");
      };
      const call = way === "execute"
        ? execute(loadManifest(project.path("tools/probe.clad.toml")), {}, { gate, ledger: true })
        : toolbox.call("probe", {}, { gate });
      await rejects(call, code, message);
      assert.deepEqual(ledgerOf(project).map(({ kind }) => kind), ["refusal"], way);
      await toolbox.close();
    }
  });
}

Deno.test("a change that leaves the plan as it was lets a waiting call run", async () => {
  using project = waitingProject();
  const gate = () => {
    project.write("scope/scope.toml", `${SCOPE}\nblocked_domains = ["other.example"]`);
    return Promise.resolve(GateDecision.approve("ada"));
  };
  const envelope = await execute(loadManifest(project.path("tools/probe.clad.toml")), {}, { gate });
  assert.equal(envelope.status, "success");
});

Deno.test("a waiting call keeps its approved address while the name still has it", async () => {
  using _ = libraryProject();
  const args = argsToml({ host: 'type = "scope_target", block_internal = true' });
  const tool = loadManifestFromString(commandToml(["echo", "{_host_ip}"], { args }));
  const call = (...answers: string[][]) =>
    execute(tool, { host: "example.com" }, {
      resolver: () => answers.shift()!,
      gate: () => Promise.resolve(GateDecision.allow()),
    });
  const [one, two] = ["93.184.215.14", "93.184.215.15"];
  assert.equal((await call([one, two], [two, one])).results.raw_output, `${one}\n`);
  await rejects(call([one], [two]), "policy_denied", /what it would run changed/);
});

Deno.test("a gate that throws is a recorded refusal", async () => {
  const fault = new Error("the pager is down");
  const throwing = () => {
    throw fault;
  };
  for (const gate of [throwing, () => Promise.reject(fault)]) {
    using project = waitingProject();
    const call = execute(loadManifest(project.path("tools/probe.clad.toml")), {}, {
      gate,
      ledger: true,
    });
    await assert.rejects(call, {
      code: "policy_denied",
      message: /the gate failed: the pager is down/,
      cause: fault,
    });
    assert.deepEqual(ledgerOf(project).map(({ kind, code }) => [kind, code]), [[
      "refusal",
      "policy_denied",
    ]]);
  }
});

Deno.test("a misspelt option of a loader is refused, and a foreign one is a warning", () => {
  using project = waitingProject();
  const file = project.path("tools/probe.clad.toml");
  refuses(
    () => loadManifestWithOptions(file, { requireSignature: true }),
    "usage",
    /did you mean 'requireSignatures'/,
  );
  refuses(
    () => loadManifestWithOptions(file, { verifySignature: true }),
    "usage",
    /'requireSignatures'/,
  );
  refuses(() => loadManifestFromString(PROBE, { basedir: "." }), "usage", /did you mean 'baseDir'/);
  const [warn, warnings] = [console.warn, [] as string[]];
  console.warn = (text) => warnings.push(text);
  try {
    assert.equal(loadManifestWithOptions(file, { verbose: true }).tool.name, "probe");
  } finally {
    console.warn = warn;
  }
  assert.match(warnings.join(), /has no option 'verbose'/);
});

Deno.test("a call that waits for a lock or for its turn meets the files as they then are", async () => {
  using project = waitingProject();
  const text = PROBE.replace("human_approval = true", 'lock = "L"');
  const script = `touch ${project.path("held")}; until [ -e ${
    project.path("go")
  } ]; do sleep 0.02; done`;
  project.write("tools/probe.clad.toml", text);
  project.write(
    "tools/free.clad.toml",
    text.replace('"probe"', '"free"').replace('lock = "L"', ""),
  );
  project.write(
    "tools/hold.clad.toml",
    commandToml(["sh", "-c", script], { tool: 'lock = "L"\nallow_interpreter = true' }).replace(
      '"probe"',
      '"hold"',
    ),
  );
  const toolbox = await openToolbox(project.dir);
  const holding = toolbox.call("hold");
  await eventually(() => existsSync(project.path("held")));
  const [turn, asked, queued] = [deferred(), deferred(), deferred()];
  const gate = () => (asked.resolve(), GateDecision.allow());
  const takeTurn = (onWait) => (onWait(), queued.resolve(), turn.promise);
  const calls = [toolbox.call("probe", {}, { gate }), toolbox.call("free", {}, {}, { takeTurn })];
  const refused = calls.map((call) => rejects(call, "out_of_scope", /while the call waited/));
  await Promise.all([asked.promise, queued.promise]);
  await new Promise((resolve) => setTimeout(resolve));
  project.write("scope/scope.toml", "[scope]");
  project.write("go", "");
  turn.resolve();
  await Promise.all([holding, ...refused]);
  await toolbox.close();
});
