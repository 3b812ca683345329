import assert from "node:assert/strict";
import { manifestText, namesIn, ODD_NAMES, prepare } from "../catalogue/bench.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";
import { cliAs, testAsEachUser } from "../support/users.ts";
import { openPack, testPack } from "./file_bench.ts";

const IS_ROOT = Deno.uid() === 0;
const [USER, GROUP] = ["-un", "-gn"].map((flag) => prepare("/", ["id", flag]));
const TEXT = "-n $(x) `y` \\1 & %s {path} 'é\"\r\n\n";

/** The owner and mode of a file. */
function facts(path: string) {
  const { uid, gid, mode } = Deno.statSync(path);
  return { uid, gid, mode };
}

testPack("files", ["find", "awk"], {
  async "list gives owner, mode and link target, and the whole total"({ results, write, dir }) {
    for (const name of ODD_NAMES) write(`odd/${name}`, "abc", 0o640);
    Deno.symlinkSync("odd/a: b", `${dir}/link`);
    const { entries, total } = await results("list", { path: `${dir}/odd` });
    assert.deepEqual(
      entries.map(({ modified: _, ...rest }) => rest),
      ODD_NAMES.toSorted().map((name) => ({
        path: `${dir}/odd/${name}`,
        ...{ type: "f", bytes: 3, mode: "640", owner: USER, group: GROUP, target: null },
      })),
    );
    assert.ok(Math.abs(Date.parse(entries[0].modified) - Date.now()) < 600_000);
    const first = await results("list", { depth: 2, limit: 1 });
    assert.deepEqual([first.total, first.entries.map((e) => e.target)], [total + 2, ["odd/a: b"]]);
    assert.deepEqual(await results("list", { name: "*.no" }), { entries: [], total: 0 });
  },

  async "largest and usage go by the space used"({ results, write, dir }) {
    write("a/big\nfile", crypto.getRandomValues(new Uint8Array(65536)));
    write("b/small", "x");
    Deno.truncateSync(write("sparse", ""), 2 ** 33);
    const { files } = await results("largest");
    assert.deepEqual(files.map(({ path, bytes }) => [path, bytes]), [
      [`${dir}/a/big\nfile`, 65536],
      [`${dir}/b/small`, 1],
      [`${dir}/sparse`, 2 ** 33],
    ]);
    const { folders } = await results("usage", { limit: 2 });
    assert.deepEqual(folders.map(({ path }) => path), [dir, `${dir}/a`]);
    assert.equal(folders[0].kib, parseInt(prepare(dir, ["du", "-sk"])));
  },

  async "write makes a file with exactly that text"({ results, fails, read, dir }) {
    for (const path of [...ODD_NAMES, "$(touch made)"]) {
      assert.deepEqual(await results("write", { path, content: TEXT, mode: "600" }), {
        ...{ path: `${dir}/${path}`, type: "regular file", bytes: Buffer.byteLength(TEXT) },
        ...{ mode: "600", owner: USER, group: GROUP },
      });
      assert.equal(read(path), TEXT);
    }
    assert.equal((await results("read", { path: ODD_NAMES[0] })).raw_output, TEXT);
    assert.equal((await results("write", { path: "empty", content: "" })).bytes, 0);
    const content = "0123456789abcde\n".repeat(65536);
    await results("write", { path: "long", content });
    assert.ok(read("long") === content);
    await fails("write", { path: ".", content }, /not a regular file/);
    await fails("write", { path: "no/folder", content: "x" }, /No such file/);
    await fails("write", { path: `${dir}/../tools/x`, content: "x" }, /path/);
  },

  async "write and replace are atomic, and keep owner and mode"({ results, write, read, dir }) {
    const file = write("app.conf", "old\n");
    if (IS_ROOT) Deno.chownSync(file, 1234, 5678);
    Deno.chmodSync(file, 0o2750);
    Deno.symlinkSync("app.conf", `${dir}/link`);
    const before = facts(file);
    using reader = Deno.openSync(file);
    await results("write", { path: "link", content: "new text\n" });
    assert.deepEqual([read("app.conf"), facts(file)], ["new text\n", before]);
    assert.equal(reader.statSync().size, 4);

    Deno.linkSync(file, `${dir}/twin`);
    await results("replace", { path: "app.conf", old: "new", new: "last" }, /hard links/);
    assert.deepEqual([read("link"), read("twin"), facts(file)], [
      "last text\n",
      "new text\n",
      before,
    ]);
    assert.deepEqual(namesIn(dir), ["app.conf", "link", "twin"]);
  },

  async "replace takes text exactly, or changes nothing"({ results, fails, write, read, dir }) {
    const path = "a.conf";
    const whole = `${"x".repeat(4090)}${TEXT}.*${TEXT}no line end`;
    write(path, whole);
    await fails("replace", { path, old: TEXT, new: "y" }, /found 2[^]*exactly 1/);
    await fails("replace", { path, old: "x.*x", new: "y" }, /found 0/);
    assert.deepEqual([read(path), namesIn(dir)], [whole, [path]]);
    await results("replace", { path, old: TEXT, new: `[${TEXT}]`, count: 2 });
    await results("replace", { path, old: ".*", new: "" });
    assert.equal(read(path), `${"x".repeat(4090)}[${TEXT}][${TEXT}]no line end`);

    write("latin1", Buffer.from("café=1\n", "latin1"));
    await results("replace", { path: "latin1", old: "1", new: "2" });
    assert.equal(Buffer.from(Deno.readFileSync(`${dir}/latin1`)).toString("latin1"), "café=2\n");
    write("binary", "a\0b");
    await fails("replace", { path: "binary", old: "a", new: "b" }, /not a text file/);
  },

  async "move replaces nothing, and moves a link itself"({ results, fails, write, read, dir }) {
    write("a", "A");
    write("b", "B");
    Deno.symlinkSync("a", `${dir}/link`);
    assert.equal((await results("mkdir", { path: "x/y", mode: "700" })).mode, "700");
    await fails("move", { from: "a", to: "b" }, /already there/);
    await fails("move", { from: "a", to: "x" }, /already there/);
    await fails("move", { from: "c", to: "d" }, /does not exist/);
    assert.equal((await results("move", { from: "link", to: "other" })).type, "symbolic link");
    assert.equal((await results("move", { from: "b", to: "x/y/c" })).path, `${dir}/x/y/c`);
    assert.deepEqual([namesIn(dir), read("a"), read("x/y/c")], [["a", "other", "x"], "A", "B"]);
  },

  async "remove takes a link itself, and never the root"({ results, fails, write, dir }) {
    write("full/file", "abc");
    Deno.symlinkSync("full", `${dir}/link`);
    assert.equal(
      (await results("remove", { path: "link", recursive: true })).type,
      "symbolic link",
    );
    await fails("remove", { path: "full" }, /not empty/);
    await fails("remove", { path: "none" }, /No such file/);
    for (const path of [".", "./", dir, `${dir}/`]) {
      await fails("remove", { path, recursive: true }, /the root itself/);
    }
    assert.deepEqual(namesIn(`${dir}/full`), ["file"]);
    await results("remove", { path: "full", recursive: true });
    assert.deepEqual(namesIn(dir), []);
  },

  async "chmod and chown say how the file then is"({ results, fails, write }) {
    const path = write("a", "");
    assert.equal((await results("chmod", { path, mode: "0640" })).mode, "640");
    await fails("chmod", { path, mode: "4755" }, /Three octal digits/);
    const owner = IS_ROOT ? "nobody" : USER;
    const changed = await results("chown", { path, owner: `${owner}:${GROUP}` });
    assert.deepEqual([changed.owner, changed.group], [owner, GROUP]);
    await fails("chown", { path, owner: "no-such-user" }, /invalid user/);
  },
});

testWith(["bwrap"], "confined, the files pack changes nothing until that is granted", async () => {
  const args = { path: "a", content: "x" };
  {
    await using bench = await openPack("files", { sandbox: true });
    await bench.fails("write", args, /under \[tool\.sandbox\]/);
    assert.equal((await bench.results("list")).total, 0);
  }
  await using bench = await openPack("files", { more: '[tool.sandbox]\nwrite = ["files"]' });
  await bench.results("write", args);
  assert.equal(bench.read("a"), "x");
});

testAsEachUser(["find"], "the files pack says what a user may not do", async (user) => {
  using project = tempProject({
    "toolclad.toml": 'roots.files = "root"',
    "tools/files.clad.toml": manifestText("files"),
    "root/closed/secret": "x",
  });
  project.write("root/fixed", "as it was", 0o444);
  Deno.chmodSync(project.path("root/closed"), 0o300);
  const run = async (...args: string[]) => (await cliAs(user, project, ["run", ...args])).json;
  const listed = await run("files.largest");
  Deno.chmodSync(project.path("root/closed"), 0o700);
  assert.deepEqual(
    [listed.status, listed.results.files.length, listed.warnings?.length],
    user.isRoot ? ["success", 2, undefined] : ["success", 1, 1],
  );
  const written = await run("files.write", "--approve", "--arg=path=fixed", "--arg=content=new");
  assert.equal(written.status, user.isRoot ? "success" : "error");
  assert.equal(
    Deno.readTextFileSync(project.path("root/fixed")),
    user.isRoot ? "new" : "as it was",
  );
});
