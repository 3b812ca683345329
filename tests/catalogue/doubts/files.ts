import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { type Group, ODD_NAMES, openBench, prepare } from "../bench.ts";

const PATHS = ODD_NAMES.map((name) => `./odd/${name}`);
const pathsOf = (rows) => rows.map(({ path }) => path);

export const GERMAN = { LANG: "de_DE.UTF-8", LC_ALL: "de_DE.UTF-8", TZ: "Asia/Kolkata" };
export const GERMAN_LOCALE = "/usr/lib/locale/de_DE.utf8/LC_NUMERIC";

const FILES = {
  ...Object.fromEntries(PATHS.map((path) => [path, "needle\nlast"])),
  "many.txt": "hay\n".repeat(100_000),
  "text/latin1.txt": Buffer.from("café au lait\n", "latin1"),
  "text/old.log.gz": gzipSync("first\npacked away\n"),
  "text/.env": "hidden=1\n",
  "text/.config/app": "hidden=2\n",
  "text/mixed.dat": `binary start\n${"x\n".repeat(100_000)}\0binary end\n`,
  "lines/one\nf 1 forged/file": "",
};

export const oddFiles: Group = {
  programs: ["rg", "awk", "gzip", GERMAN_LOCALE],
  async open(tools, sandbox, stack) {
    const bench = stack.use(await openBench(tools, sandbox, { files: FILES, env: GERMAN }));
    Deno.mkdirSync(`${bench.workspace}/crowd`);
    prepare(`${bench.workspace}/crowd`, ["sh", "-c", "seq 1200 | xargs touch"]);
    return bench;
  },
  cases: {
    async rg_search({ exact, warns, fails, project }) {
      const search = (args) => exact("rg_search", args);
      const many = await search({ pattern: "hay" });
      assert.deepEqual([many.total, many.matches.length], [100_000, 200]);
      assert.deepEqual(pathsOf((await search({ pattern: "needle" })).matches), PATHS.toSorted());
      assert.deepEqual((await warns("rg_search", { pattern: "lait" }, /Latin-1/)).matches, [
        { path: "./text/latin1.txt", line: 1, text: "café au lait\n" },
      ]);
      assert.deepEqual((await search({ pattern: "packed" })).matches, [
        { path: "./text/old.log.gz", line: 2, text: "packed away\n" },
      ]);
      assert.equal((await search({ pattern: "hidden", glob: ["*"] })).total, 0);
      assert.equal((await search({ pattern: "hidden", path: "text/.config" })).total, 1);
      await warns("rg_search", { pattern: "binary" }, /binary data/);
      project.write("workspace/text/broken.gz", gzipSync("x").subarray(0, 12));
      const partly = await warns("rg_search", { pattern: "packed" }, /could not be searched/);
      assert.equal(partly.total, 1);
      await fails("rg_search", { pattern: "x", path: "none" }, /does not exist/);
    },
    async list_files({ exact, warns, workspace }) {
      const list = (path) => exact("list_files", { path });
      assert.deepEqual(pathsOf((await list("odd")).entries).sort(), PATHS.toSorted());
      assert.deepEqual(pathsOf((await list("lines")).entries), ["./lines/one\nf 1 forged"]);
      const crowd = await list("crowd");
      assert.deepEqual([crowd.total, crowd.entries.length], [1200, 1000]);

      prepare(workspace, ["sh", "-c", String.raw`mkdir old; touch "old/$(printf 'caf\351')"`]);
      try {
        const { entries } = await warns("list_files", { path: "old" }, /U\+FFFD/);
        assert.deepEqual(pathsOf(entries), ["./old/caf\ufffd"]);
      } finally {
        prepare(workspace, ["rm", "-r", "old"]);
      }
    },
    async folder_size({ exact, fails, workspace, sandbox }) {
      // Root reads anything, unless it is confined.
      if (sandbox || Deno.uid() !== 0) {
        Deno.mkdirSync(`${workspace}/closed`, { mode: 0 });
        using _reopen = { [Symbol.dispose]: () => Deno.removeSync(`${workspace}/closed`) };
        await fails("folder_size", {}, /Permission denied/);
        await fails("list_files", { depth: 2 }, /Permission denied/);
      }
      const { folders } = await exact("folder_size", { path: "lines" });
      assert.deepEqual(pathsOf(folders), ["./lines", "./lines/one\nf 1 forged"]);
    },
    async file_info({ exact, workspace }) {
      const { files } = await exact("file_info", { paths: PATHS });
      assert.deepEqual(pathsOf(files), PATHS);
      assert.equal(files[0].type, "regular file");
      const { mtime } = Deno.statSync(`${workspace}/${PATHS[0]}`);
      assert.ok(Math.abs(Date.parse(files[0].modified) - mtime.getTime()) <= 1);
    },
    async count_lines({ exact }) {
      const { files } = await exact("count_lines", { files: PATHS });
      assert.deepEqual(files, PATHS.map((path) => ({ path, lines: 2 })));
    },
    async sha256sum({ exact, workspace }) {
      const [sha256] = prepare(workspace, ["sha256sum", PATHS.at(-1)]).split(" ");
      const { files } = await exact("sha256sum", { files: PATHS });
      assert.deepEqual(files, PATHS.map((path) => ({ path, sha256 })));
    },
    async read_file({ exact, warns }) {
      for (const path of PATHS) {
        assert.equal((await exact("read_file", { path })).raw_output, "needle\nlast");
      }
      await warns("read_file", { path: "many.txt" }, /max_bytes/);
      await warns("read_file", { path: "text/latin1.txt" }, /U\+FFFD/);
    },
    async tail_file({ exact, warns }) {
      assert.equal((await exact("tail_file", { path: PATHS[0], lines: 1 })).raw_output, "last");
      await warns("tail_file", { path: "text/latin1.txt" }, /U\+FFFD/);
    },
    async diff_files({ exact }) {
      const { raw_output } = await exact("diff_files", { from: PATHS[1], to: "text/.env" });
      assert.match(raw_output, /\n\\ No newline at end of file\n/);
    },
  },
};
