import assert from "node:assert/strict";
import { withEnv } from "../../support/project.ts";
import { type Group, ODD_NAMES, openBench, prepare } from "../bench.ts";
import { makeRepository } from "../cases/repository.ts";

const NAMES = [...ODD_NAMES, "line\nend\x01"].sort();
const SUBJECT = "Odd \x1f names";

export const oddGit: Group = {
  programs: ["git", "awk"],
  async open(tools, sandbox, stack) {
    const bench = stack.use(await openBench(tools, sandbox, { env: { LC_ALL: "C", TZ: "UTC" } }));
    const { git, write } = makeRepository(bench.workspace);
    for (const name of NAMES) write(name, `${name.length}\n`);
    git("add", ".");
    git("commit", "-qm", SUBJECT);
    for (const name of NAMES) write(name, "changed\n");
    return { ...bench, git, write };
  },
  cases: {
    async git_log({ exact, refuses, workspace, git }) {
      const log = async (args) => (await exact("git_log", args)).commits;
      assert.equal((await log({}))[0].subject, SUBJECT);
      assert.equal((await log({ author: "ZOË" })).length, 1);
      for (const path of ODD_NAMES) assert.equal((await log({ path })).length, 1, path);

      git("switch", "-qc", "times");
      const now = Date.now();
      const ago = (hours) => new Date(now - hours * 3600_000).toISOString().slice(0, 19) + "Z";
      for (const date of ["2025-01-30T23:59:59Z", "2025-01-31T00:00:00Z", ago(3), ago(1)]) {
        const commit = ["commit", "--allow-empty", "-qm", date];
        const identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"];
        prepare(workspace, ["git", ...identity, ...commit], { GIT_COMMITTER_DATE: date });
      }
      git("switch", "-q", "main");
      const since = async (since) => (await log({ since, revision: "times" })).length;
      assert.equal(await since("2025-01-31"), 3);
      assert.equal(await since("2025-01-31T00:59:59+01:00"), 4);
      assert.equal(await since("2025-01-31 00:01"), 2);
      assert.equal(await since("2 hours ago"), 1);
      assert.equal(await since("yesterday"), 2);
      for (
        const since of ["notadate", "2025-02-30", "2025-13-01", "2 fortnights ago", "60 years ago"]
      ) {
        await refuses("git_log", { since }, /A day \(2025-01-31/);
      }
      using _zone = withEnv({ TZ: "Asia/Kolkata" });
      assert.equal(await since("2025-01-31"), 4);
    },
    async git_status({ exact, git, write }) {
      const { files } = await exact("git_status");
      assert.deepEqual(files, NAMES.map((path) => ({ status: ".M", path })));
      git("branch", "-q", "--set-upstream-to", "times");
      write('new "one"', "");
      assert.deepEqual(await exact("git_status", { path: 'new "one"' }), {
        branch: "main",
        upstream: "times",
        ahead_behind: "+0 -4",
        files: [{ status: "??", path: 'new "one"' }],
      });
    },
    async git_diff({ text, git }) {
      const counts = NAMES.map((name) => `1\t1\t${name}\n`).join("");
      assert.equal(await text("git_diff", { detail: "stat" }), counts);
      git("mv", "notes.txt", 'my "notes"');
      const renamed = await text("git_diff", { detail: "stat", staged: true });
      assert.equal(renamed, '0\t0\tnotes.txt => my "notes"\n');
    },
    async git_show({ text, warns, git }) {
      git("branch", "v1");
      await warns("git_show", { revision: "v1" }, /took the tag/);
      const counts = NAMES.map((name) => `1\t0\t${name}\n`).join("");
      const shown = await text("git_show", { detail: "stat" });
      assert.equal(shown.slice(shown.indexOf(SUBJECT)), `${SUBJECT}\n\n${counts}`);
    },
    async git_blame({ text }) {
      for (const path of ODD_NAMES) assert.match(await text("git_blame", { path }), / 1\) \d+\n$/);
    },
    async git_branches({ exact }) {
      const { refs } = await exact("git_branches");
      assert.equal(refs.find(({ name }) => name === "main").subject, SUBJECT);
    },
  },
};
