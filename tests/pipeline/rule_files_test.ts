import assert from "node:assert/strict";
import { openToolbox } from "../../mod.ts";
import { commandToml, rejects } from "../support/manifests.ts";
import { testWith } from "../support/needs.ts";
import { libraryProject } from "../support/project.ts";

const RULES = [
  "toolclad.toml",
  "scope/scope.toml",
  "policies/a.cedar",
  "tools/new.clad.toml",
  "tools/toolclad.toml",
];
const WRITER = commandToml(
  [
    "sh",
    "-c",
    `for f in notes.txt ${
      RULES.join(" ")
    }; do mkdir -p $(dirname $f); echo x > $f && echo $f; done; true`,
  ],
  { tool: 'allow_interpreter = true\nsandbox.write = ["w"]', command: 'cwd = "w"' },
);

testWith(["bwrap"], "a tool that may write the project can make none of its rules", async () => {
  using project = libraryProject({ "tools/w.clad.toml": WRITER });
  const toolbox = await openToolbox(project.dir, { roots: { w: project.dir } });
  await toolbox.call("probe");
  const left = [...Deno.readDirSync(project.dir)].map(({ name }) => name).sort();
  assert.deepEqual(left, [".evidence", "notes.txt", "tools"]);
  assert.deepEqual([...Deno.readDirSync(project.path("tools"))].map(({ name }) => name), [
    "w.clad.toml",
  ]);
});

testWith(
  ["bwrap"],
  "a linked toolclad.toml that the tool could replace refuses the call",
  async () => {
    using project = libraryProject({ "p/tools/w.clad.toml": WRITER, "real.toml": "" });
    Deno.symlinkSync(project.path("real.toml"), project.path("p/toolclad.toml"));
    const toolbox = await openToolbox(project.path("p"), { roots: { w: project.path("p") } });
    await rejects(toolbox.call("probe"), "guard_unavailable", /link/);
  },
);

testWith(["bwrap"], "a tool cannot rewrite another tool's executor", async () => {
  using project = libraryProject({
    "toolclad.toml": 'roots.w = "."',
    "notes.txt": "",
    "e.sh": "kept",
    "tools/e.clad.toml": '[tool]\nname = "e"\n[command]\nexecutor = "e.sh"\n[output]',
    "tools/w.clad.toml": WRITER.replace("notes.txt", "notes.txt e.sh"),
  });
  await (await openToolbox(project.dir)).call("probe");
  assert.deepEqual(["notes.txt", "e.sh"].map((name) => Deno.readTextFileSync(project.path(name))), [
    "x\n",
    "kept",
  ]);
});

testWith(
  ["bwrap"],
  "a placeholder that a killed process left is removed by the next call",
  async () => {
    const namespace = Deno.readLinkSync("/proc/self/ns/pid").replace(/\D/g, "");
    const ended = new Deno.Command("true").spawn();
    await ended.status;
    using project = libraryProject({
      "tools/w.clad.toml": WRITER,
      [`toolclad.toml/.toolclad-placeholder-${namespace}-${ended.pid}-00`]: "",
    });
    await (await openToolbox(project.dir, { roots: { w: project.dir } })).call("probe");
    assert.throws(() => Deno.statSync(project.path("toolclad.toml")), Deno.errors.NotFound);
  },
);
