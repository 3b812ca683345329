import assert from "node:assert/strict";
import { namesIn, ODD_NAMES } from "../catalogue/bench.ts";
import { makeRepository } from "../catalogue/cases/repository.ts";
import { testPack } from "./file_bench.ts";

function repositoryIn(dir: string) {
  const { git } = makeRepository(dir);
  git("config", "user.name", "Agent");
  git("config", "user.email", "agent@example.com");
  return git;
}

testPack("git", ["git"], {
  async "add, unstage and commit"({ results, fails, write, dir }) {
    const git = repositoryIn(dir);
    await fails("commit", { message: "Nothing" }, /nothing to commit/);
    for (const name of [...ODD_NAMES, "*", "left"]) write(name, name);
    Deno.removeSync(`${dir}/notes.txt`);
    Deno.symlinkSync("left", `${dir}/link`);
    const added = [...ODD_NAMES, "*", "link"];
    const { staged } = await results("add", { paths: [...added, "notes.txt"] });
    assert.deepEqual(
      staged,
      [...added, "notes.txt"].sort().map((path) => ({
        status: added.includes(path) ? "A" : "D",
        path,
      })),
    );
    assert.deepEqual((await results("unstage", { paths: added })).staged, [
      { status: "D", path: "notes.txt" },
    ]);
    await fails("add", { paths: ["missing"] }, /did not match/);

    const subject = '--amend "it" $(now) 100%n';
    const message = `${subject}\n\n# Kept, é`;
    assert.deepEqual(await results("commit", { message }), {
      hash: git("rev-parse", "--short", "HEAD"),
      branch: "main",
      subject,
    });
    assert.equal(git("log", "-1", "--format=%an %B"), `Agent ${message}`);
    assert.equal(git("rev-list", "--count", "HEAD"), "4");
  },

  async "a commit with no author says where to set one"({ results, fails, write, dir }) {
    repositoryIn(dir)("config", "user.name", "");
    write("new", "new");
    await results("add", { paths: ["new"] });
    await fails("commit", { message: "New" }, /in the repository, without --global/);
  },

  async "switch loses no work"({ results, fails, write, read, dir }) {
    const git = repositoryIn(dir);
    git("branch", "old", "v1");
    assert.equal((await results("switch", { branch: "fix/é", create: true })).branch, "fix/é");
    await fails("switch", { branch: "old", create: true }, /already exists/);
    await fails("switch", { branch: "none" }, /invalid reference/);
    assert.deepEqual(await results("switch", { branch: "old" }), {
      hash: git("rev-parse", "--short", "v1"),
      branch: "old",
      subject: "Start the notes",
    });
    write("notes.txt", "mine\n");
    await fails("switch", { branch: "main" }, /would be overwritten/);
    assert.equal(read("notes.txt"), "mine\n");
  },

  async "stash, stash_list and stash_pop"({ results, fails, write, read, dir }) {
    repositoryIn(dir);
    const listed = ({ stashes }) => stashes.map(({ index, message }) => `${index} ${message}`);
    assert.deepEqual(await results("stash_list"), { stashes: [] });
    await fails("stash", {}, /No local changes/);
    write("notes.txt", "first\n");
    await results("stash", { message: "-first" });
    write("notes.txt", "second\n");
    write("untracked", "u");
    const both = ["0 On main: second", "1 On main: -first"];
    assert.deepEqual(listed(await results("stash", { message: "second", untracked: true })), both);
    assert.deepEqual(namesIn(dir), [".git", "notes.txt", "read me.md"]);
    assert.deepEqual(listed(await results("stash_pop")), ["0 On main: -first"]);
    assert.deepEqual([read("notes.txt"), read("untracked")], ["second\n", "u"]);
    await fails("stash_pop", {}, /would be overwritten/);
    assert.equal((await results("stash_list")).stashes.length, 1);
  },

  async "no hook, monitor or signing program runs"({ results, write, dir }) {
    const git = repositoryIn(dir);
    const script = `#!/bin/sh\necho "$0" >> ${dir}/.git/ran\nexit 1\n`;
    const hooks = ["pre-commit", "post-commit", "post-checkout", "post-index-change"];
    for (const hook of [...hooks, "reference-transaction"]) {
      write(`.git/hooks/${hook}`, script, 0o755);
    }
    git("config", "commit.gpgSign", "true");
    for (const key of ["gpg.program", "core.fsmonitor"]) {
      git("config", key, write(".git/trap", script, 0o755));
    }
    write("notes.txt", "changed\n");
    await results("stash");
    await results("stash_pop");
    await results("switch", { branch: "topic", create: true });
    await results("add", { paths: ["."] });
    await results("commit", { message: "Change" });
    assert.ok(!namesIn(`${dir}/.git`).includes("ran"));
    git("status");
    assert.ok(namesIn(`${dir}/.git`).includes("ran"));
  },
});
