/** A repository whose own configuration names a program wherever git would run one. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { type Bench, type Group, namesIn, openBench } from "../bench.ts";
import { makeRepository } from "./repository.ts";

function arm({ project, workspace }: Bench) {
  const { git, write } = makeRepository(workspace);
  const marks = project.path("workspace/.git/marks");
  Deno.mkdirSync(marks);
  /** A program that leaves a mark, and says so in case it cannot write. */
  const trap = (name: string, file = `trap-${name}`) =>
    project.write(
      `workspace/.git/${file}`,
      `#!/bin/sh\necho "trap ${name}" >&2\ntouch ${marks}/${name}\nexit 1\n`,
      0o755,
    );
  const signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----";
  write(".git/signed", git("cat-file", "commit", "HEAD").replace("\n\n", `\n${signature}\n\n`));
  git("update-ref", "HEAD", git("hash-object", "-w", "-t", "commit", ".git/signed"));
  Deno.mkdirSync(`${workspace}/nested`);
  const nested = makeRepository(`${workspace}/nested`);
  git("add", "nested");
  nested.write(".git/info/attributes", "* filter=trap\n");
  nested.git("config", "filter.trap.clean", trap("submodule"));
  // The first version of the notes goes missing, as in a partial clone.
  const blob = git("rev-parse", "v1:notes.txt");
  Deno.removeSync(`${workspace}/.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`);
  write(".git/info/attributes", "* diff=trap\n*.md filter=trap\n");
  write("notes.txt", "one\ntwo\nthree\n");
  /** Makes git compare the contents of a file in each repository. */
  const touch = (time: number) => {
    for (const dir of [".", "nested"]) Deno.utimeSync(`${workspace}/${dir}/read me.md`, time, time);
  };
  touch(1);
  trap("hook", "hooks/post-index-change");
  const settings = {
    "core.fsmonitor": trap("fsmonitor"),
    "core.pager": trap("pager"),
    "diff.external": trap("external"),
    "diff.trap.textconv": trap("textconv"),
    "filter.trap.clean": trap("filter"),
    "gpg.program": trap("gpg"),
    "log.showSignature": "true",
    "format.pretty": "%G? %s",
    "protocol.ext.allow": "always",
    "remote.origin.url": `ext::${trap("transport")}`,
    "remote.origin.promisor": "true",
  };
  for (const [key, value] of Object.entries(settings)) git("config", key, value);

  const takeMarks = () => namesIn(marks).map((name) => (Deno.removeSync(`${marks}/${name}`), name));
  // Plain git springs the traps, so their silence below means something.
  for (const args of [["status"], ["diff"], ["show"], ["show", "--no-textconv", "v1"]]) {
    new Deno.Command("git", {
      args,
      cwd: workspace,
      clearEnv: true,
      env: { PATH: "/usr/bin:/bin" },
    })
      .outputSync();
  }
  const sprung = takeMarks();
  assert.equal(sprung.join(" "), "external filter fsmonitor gpg hook submodule textconv transport");
  touch(2);
  return takeMarks;
}

export const hostileGit: Group = {
  programs: ["git"],
  async open(tools, sandbox, stack) {
    const bench = stack.use(await openBench(tools, sandbox));
    const takeMarks = arm(bench);
    /** Calls a tool, which must run no trap but those `allowed`, and never rewrite the index. */
    const check = async (tool: string, args = {}, { status = "success", allowed = [] } = {}) => {
      const index = () => Deno.readFileSync(`${bench.workspace}/.git/index`);
      const before = index();
      const envelope = await bench.call(tool, args);
      const said = [...JSON.stringify(envelope).matchAll(/trap (\w+)/g)].map(([, name]) => name);
      const marks = takeMarks();
      assert.deepEqual([...said, ...marks].filter((name) => !allowed.includes(name)), []);
      if (sandbox) assert.deepEqual(marks, []);
      assert.equal(envelope.status, status, envelope.stderr);
      assert.deepEqual(index(), before);
    };
    return { ...bench, check };
  },
  cases: {
    git_log: ({ check }) => check("git_log", { path: "notes.txt" }),
    git_branches: ({ check }) => check("git_branches"),
    git_blame: ({ check }) => check("git_blame", { path: "read me.md" }),
    async git_show({ check }) {
      await check("git_show");
      await check("git_show", { revision: "v1" }, { status: "error" });
    },
    // Clean filters are the risk that these two manifests state.
    git_status: ({ check }) => check("git_status", {}, { allowed: ["filter"] }),
    async git_diff({ check, call, workspace, project }) {
      await check("git_diff", {}, { allowed: ["filter"] });
      await check("git_diff", { from: "HEAD~", to: "HEAD" });
      await check("git_diff", { from: "v1", to: "HEAD" }, { status: "error" });

      // Outside a repository, git diff takes its operands as files.
      Deno.renameSync(`${workspace}/.git`, project.path("outside/git"));
      Deno.symlinkSync(project.path("outside"), `${workspace}/link`);
      assert.ok(existsSync(`${workspace}/link/private.json`));
      const envelope = await call("git_diff", { from: "link/private.json", path: "notes.txt" });
      assert.equal(envelope.status, "error");
      assert.doesNotMatch(JSON.stringify(envelope), /not for the agent/);
    },
  },
};
