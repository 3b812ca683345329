import assert from "node:assert/strict";
import { type Group, openBench } from "../bench.ts";
import { makeRepository, ODD_SUBJECT } from "./repository.ts";

export const git: Group = {
  programs: ["git"],
  async open(tools, sandbox, stack) {
    const bench = stack.use(await openBench(tools, sandbox));
    const { git, write } = makeRepository(bench.workspace);
    write("read me.md", "hello\nstaged\n");
    git("add", ".");
    write("notes.txt", "one\ntwo\nunstaged\n");
    write("new  é.txt", "");
    return { ...bench, git };
  },
  cases: {
    async git_log({ results, refuses, git }) {
      const subjects = async (args) =>
        (await results("git_log", args)).commits.map(({ subject }) => subject);
      assert.deepEqual(await subjects({}), [ODD_SUBJECT, "Fix login (urgent)!", "Start the notes"]);
      assert.deepEqual((await results("git_log", { author: "zoë o'two" })).commits, [{
        hash: git("rev-parse", "--short", "HEAD~"),
        author: "Zoë O'Two",
        date: "2024-03-02T12:00:00+01:00",
        subject: "Fix login (urgent)!",
      }]);
      assert.deepEqual(await subjects({ author: "--all" }), []);
      assert.deepEqual(await subjects({ max_count: 1 }), [ODD_SUBJECT]);
      assert.deepEqual(await subjects({ path: "read me.md" }), [ODD_SUBJECT]);
      assert.deepEqual(await subjects({ since: "2024-03-03 00:00 +0100" }), [ODD_SUBJECT]);
      const ranged = await subjects({ revision: "v1..main", message: "(URGENT)" });
      assert.deepEqual(ranged, ["Fix login (urgent)!"]);
      await refuses("git_log", { revision: "--output=made" }, /revision/);
    },
    async git_show({ text, refuses }) {
      const shown = await text("git_show", { revision: "HEAD~1" });
      assert.match(shown, /Author: Zoë O'Two[^]*Fix login \(urgent\)![^]*\n\+two\n$/);
      assert.match(await text("git_show", { detail: "stat" }), /\n1\t0\tread me\.md\n$/);
      await refuses("git_show", { revision: "HEAD:notes.txt" }, /revision/);
    },
    async git_diff({ text, refuses }) {
      assert.match(await text("git_diff"), /^diff --git a\/notes.txt[^]*\n\+unstaged\n$/);
      const stat = (args) => text("git_diff", { detail: "stat", ...args });
      assert.equal(await stat({ staged: true }), "1\t0\tread me.md\n");
      assert.equal(await stat({ from: "v1", path: "notes.txt" }), "2\t0\tnotes.txt\n");
      assert.equal(await stat({ from: "v1", to: "HEAD~" }), "1\t0\tnotes.txt\n");
      await refuses("git_diff", { to: "HEAD" }, /from/);
    },
    async git_status({ results }) {
      const untracked = { status: "??", path: "new  é.txt" };
      assert.deepEqual(await results("git_status"), {
        branch: "main",
        upstream: null,
        ahead_behind: null,
        files: [
          { status: ".M", path: "notes.txt" },
          { status: "M.", path: "read me.md" },
          untracked,
        ],
      });
      assert.deepEqual((await results("git_status", { path: untracked.path })).files, [untracked]);
    },
    async git_blame({ text, git }) {
      const blame = (args) => text("git_blame", { path: "notes.txt", ...args });
      assert.match(await blame({}), /^.*Author One.* 1\) one\n.*Zoë O'Two +2024-03-02 2\) two\n$/);
      const [revision] = (await blame({})).split(" ");
      assert.match(await text("git_show", { revision }), /Start the notes/);
      git("update-ref", "refs/other/é+1#2", "v1");
      assert.match(await blame({ revision: "other/é+1#2" }), /^.* 1\) one\n$/);
      assert.match(await blame({ start_line: 2 }), /^.* 2\) two\n$/);
      assert.match(await blame({ end_line: 1 }), /^.* 1\) one\n$/);
      assert.match(await blame({ revision: "v1" }), /^.* 1\) one\n$/);
    },
    async git_branches({ results }) {
      const refs = async (kind) =>
        (await results("git_branches", { kind })).refs.map(({ name, subject }) => [name, subject]);
      assert.deepEqual(await refs("local"), [["main", ODD_SUBJECT]]);
      assert.deepEqual(await refs("tags"), [["v1", "Start the notes"]]);
      assert.deepEqual(await refs("remote"), []);
    },
  },
};
