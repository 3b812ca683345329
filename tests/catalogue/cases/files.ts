import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { type Group, openBench } from "../bench.ts";

const FILES = {
  "a.txt": "one\ntwo\nthree\n",
  "b c.txt": "one\n2\nthree\n",
  "star*.txt": "",
  '"quoted.md': "-x marks it\n",
  "src/main.rs": "// entry\nfn main() {}\n",
  "src/big.bin": crypto.getRandomValues(new Uint8Array(65536)),
  ".git/HEAD": "",
};

export const files: Group = {
  programs: ["rg", "sed", "grep", "find", "stat", "diff", "sha256sum", "du"],
  async open(tools, sandbox, stack) {
    const bench = stack.use(await openBench(tools, sandbox, { files: FILES }));
    Deno.symlinkSync(bench.project.path("outside"), `${bench.workspace}/link`);
    return bench;
  },
  cases: {
    async rg_search({ results, fails, refuses }) {
      const search = (args) => results("rg_search", args);
      const pattern = String.raw`fn (\w+)\(`;
      const match = { path: "./src/main.rs", line: 2, text: "fn main() {}\n" };
      assert.deepEqual(await search({ pattern }), { matches: [match], total: 1 });
      assert.deepEqual(await search({ pattern, path: "a.txt" }), { matches: [], total: 0 });
      const inFolder = await search({ pattern, path: "src" });
      assert.deepEqual(inFolder.matches, [match]);
      assert.equal((await search({ pattern: "-x" })).total, 1);
      assert.equal((await search({ pattern: "ONE", ignore_case: true, glob: ["a.*"] })).total, 1);
      assert.equal((await search({ pattern: "main(", fixed_strings: true })).total, 1);
      assert.equal((await search({ pattern: "not for the agent" })).total, 0);
      await fails("rg_search", { pattern: "(" }, /regex parse error/);
      await refuses("rg_search", { pattern, path: "link" }, /escapes the root/);
    },
    async read_file({ text, refuses }) {
      const read = (args) => text("read_file", { path: "a.txt", ...args });
      assert.equal(await read({}), FILES["a.txt"]);
      assert.equal(await read({ start_line: 2 }), "two\nthree\n");
      assert.equal(await read({ start_line: 2, end_line: 2 }), "two\n");
      await refuses("read_file", { path: "link/private.json" }, /escapes the root/);
      await refuses("read_file", { path: "../outside/private.json" }, /path/);
      await refuses("read_file", { path: "a.txt", end_line: "1w made" }, /end_line/);
    },
    async tail_file({ text }) {
      assert.equal(await text("tail_file", { path: "b c.txt", lines: 2 }), "2\nthree\n");
    },
    async list_files({ results }) {
      const { entries, total } = await results("list_files");
      assert.deepEqual(
        entries.map(({ type, path }) => `${type} ${path}`).sort(),
        ["d ./src", 'f ./"quoted.md', "f ./a.txt", "f ./b c.txt", "f ./star*.txt", "l ./link"],
      );
      assert.equal(total, 6);
      const named = (name) => results("list_files", { depth: 5, name });
      const found = [{ type: "f", bytes: 22, path: "./src/main.rs" }];
      assert.deepEqual((await named("*.rs")).entries, found);
      const { entries: [{ path }] } = await results("list_files", { path: "src", name: "*.rs" });
      assert.equal((await results("read_file", { path })).raw_output, FILES["src/main.rs"]);
      assert.deepEqual(await named("private.json"), { entries: [], total: 0 });
    },
    async file_info({ results, workspace }) {
      const { files: [file, dir] } = await results("file_info", { paths: ["b c.txt", "src"] });
      const { mode } = Deno.statSync(`${workspace}/${file.path}`);
      assert.deepEqual(
        [file.path, file.type, file.bytes, file.mode, dir.type],
        ["./b c.txt", "regular file", 12, (mode & 0o777).toString(8), "directory"],
      );
    },
    async count_lines({ results }) {
      const count = async (...files) => (await results("count_lines", { files })).files;
      assert.deepEqual(await count("b c.txt", "src/main.rs"), [{ path: "./b c.txt", lines: 3 }, {
        path: "./src/main.rs",
        lines: 2,
      }]);
      assert.deepEqual(await count("star*.txt"), [{ path: "./star*.txt", lines: 0 }]);
    },
    async diff_files({ text }) {
      assert.match(await text("diff_files", { from: "a.txt", to: "b c.txt" }), /\n-two\n\+2\n/);
      assert.equal(await text("diff_files", { from: "a.txt", to: "a.txt" }), "");
    },
    async sha256sum({ results }) {
      const names = ["a.txt", "b c.txt", "star*.txt"];
      assert.deepEqual(
        (await results("sha256sum", { files: names })).files,
        names.map((name) => ({
          path: `./${name}`,
          sha256: createHash("sha256").update(FILES[name]).digest("hex"),
        })),
      );
    },
    async folder_size({ results }) {
      const { folders } = await results("folder_size");
      assert.deepEqual(
        folders.map(({ path }) => path),
        [".", "./src", "./.git"],
      );
      assert.ok(folders[1].kib >= 64);
    },
  },
};
