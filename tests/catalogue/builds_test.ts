/** The catalogue on other builds of its programs, which scripts/install_test_programs.ts installs. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { buildsFolder } from "../../scripts/install_test_programs.ts";
import { testWith } from "../support/needs.ts";
import { namesIn, openBench, prepare, withVariant } from "./bench.ts";
import { makeRepository } from "./cases/repository.ts";
import { GROUPS, runGroup } from "./groups.ts";

const OLD_SQLITE = join(buildsFolder("older"), "bin/sqlite3");
const NEWER = ["sqlite3", "jq", "rg", "git", "awk"]
  .map((name) => [name, join(buildsFolder("newer"), "bin", name)]);

testWith([OLD_SQLITE, "script", "bwrap"], "sqlite3 3.40.0 is refused by its version", async () => {
  const config = () =>
    `[runtime]
sandbox_read = ["${buildsFolder("older")}"]
programs.sqlite3 = "${OLD_SQLITE}"`;
  const tools = ["sqlite_query", "sqlite_schema", "sqlite_session"];
  await using bench = await openBench(tools, false, { config });
  prepare(bench.workspace, [OLD_SQLITE, "app.db", "CREATE TABLE t(a)"]);
  const why =
    /'sqlite3' must be version 3\.40\.1 or later, but .* is 3\.40\.0; .*runtime\.programs/;
  const query = `SELECT writefile('${bench.workspace}/made', 'x');`;
  await bench.refuses("sqlite_query", { database: "app.db", query }, why);
  await bench.refuses("sqlite_schema", { database: "app.db" }, why);
  await bench.refuses("sqlite_session.select", { command: query }, why);
  assert.deepEqual(namesIn(bench.workspace), ["app.db"]);
});

for (const name of ["files", "oddFiles", "git", "oddGit", "queries", "oddQueries"]) {
  const programs = [...GROUPS[name].programs, ...NEWER.map(([, file]) => file)];
  testWith(programs, `the catalogue runs newer programs: ${name}`, async (t) => {
    const named = NEWER.map(([name, file]) => `programs.${name} = "${file}"`).join("\n");
    const config = `[runtime]\nsandbox_read = ["${buildsFolder("newer")}"]\n${named}`;
    using _newer = withVariant({ config });
    await runGroup(GROUPS[name], false, (tool, body) => t.step(tool, body));
  });
}

for (const layout of ["a subfolder", "a linked worktree"]) {
  testWith(
    ["git", "bwrap"],
    `confined in ${layout}, git names the grant that mends it`,
    async () => {
      const tools = Object.keys(GROUPS.git.cases);
      for (const granted of [false, true]) {
        const main = layout === "a subfolder" ? "" : "/outside";
        const config = (dir) => granted ? `[runtime]\nsandbox_read = ["${dir}${main}"]` : "";
        await using bench = await openBench(tools, true, { config });
        const { git } = makeRepository(bench.project.dir + main);
        if (main) git("worktree", "add", "-q", bench.workspace);
        bench.project.write("workspace/mine", "");
        if (granted) {
          const { files } = await bench.exact("git_status", { path: "mine" });
          assert.deepEqual(files, [{ status: "??", path: "mine" }]);
          assert.equal((await bench.exact("git_log")).commits.length, 3);
        } else {
          for (const tool of tools) {
            await bench.fails(tool, tool === "git_blame" ? { path: "mine" } : {}, /sandbox_read/);
          }
        }
      }
    },
  );
}
