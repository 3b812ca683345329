import assert from "node:assert/strict";
import { withEnv } from "../../support/project.ts";
import { type Group, namesIn, openBench, prepare } from "../bench.ts";

const TABLE = "CREATE TABLE t(name TEXT, size INTEGER)";

export const queries: Group = {
  programs: ["jq", "sqlite3", "script", "bwrap"],
  async open(tools, sandbox, stack) {
    const files = { "data.json": '{"items": [{"n": 1}, {"n": 2}, {"n": 3}]}' };
    const bench = stack.use(await openBench(tools, sandbox, { files }));
    const rows = "INSERT INTO t VALUES ('O''Brien', 1), ('other', NULL)";
    prepare(bench.workspace, ["sqlite3", "app.db", TABLE, rows]);
    return bench;
  },
  cases: {
    async jq_query({ results, fails, project }) {
      const path = "data.json";
      const values = async (filter) => (await results("jq_query", { filter, path })).values;
      assert.deepEqual(await values(".items[] | select(.n > 1)"), [{ n: 2 }, { n: 3 }]);
      assert.deepEqual(await values("def twice: . * 2;\n-(.items[2].n | twice), null"), [-6, null]);
      assert.deepEqual(await values("empty"), []);
      project.write("home/.jq", "def personal: 1;");
      using _home = withEnv({ HOME: project.path("home") });
      await fails("jq_query", { filter: "personal", path }, /not defined/);
      const search = `{search: "${project.path("outside")}"}`;
      const hidden = await values('env, $ENV, input_filename, ("private" | modulemeta)');
      assert.deepEqual(hidden, [{}, {}, null, null]);
      for (const filter of [`import "private" as $p ${search}; $p`, `include "x" ${search}; .`]) {
        await fails("jq_query", { filter, path }, /syntax error/);
      }
    },
    async sqlite_query({ results, fails, refuses, project, workspace }) {
      const args = (query) => ({ database: "app.db", query });
      const rows = async (query) => (await results("sqlite_query", args(query))).rows;
      const count = "select count(*) from t where name = 'O''Brien'";
      assert.deepEqual(await rows(count), [{ "count(*)": 1 }]);
      assert.deepEqual(
        await rows("-- by name\nSELECT name AS zip, size AS shape FROM t AS fs ORDER BY 1;\n"),
        [{ zip: "O'Brien", shape: 1 }, { zip: "other", shape: null }],
      );
      assert.deepEqual(await rows("SELECT * FROM t WHERE 0"), []);

      const before = Deno.readFileSync(`${workspace}/app.db`);
      const [made, outside] = [`${workspace}/made`, project.path("outside")];
      const failing = {
        "DELETE FROM t": /readonly/,
        "DROP TABLE t": /readonly/,
        [`ATTACH '${made}' AS other`]: /safe mode/,
        [`VACUUM INTO '${made}'`]: /safe mode/,
        [`SELECT writefile('${made}', 'x')`]: /safe mode/,
        [`SELECT readfile('${outside}/private.json')`]: /safe mode/,
        [`SELECT edit('x', 'touch ${made}')`]: /safe mode/,
        [`SELECT load_extension('${made}')`]: /safe mode/,
        [`.shell touch ${made}`]: /syntax error/,
        [`SELECT 1\n.shell touch ${made}`]: /syntax error/,
        ".tables": /syntax error/,
      };
      for (const [query, why] of Object.entries(failing)) {
        await fails("sqlite_query", args(query), why);
      }
      for (
        const query of [
          `SELECT data FROM fsdir('${outside}')`,
          `SELECT data FROM main."FsDir"('${outside}')`,
          `CREATE VIRTUAL TABLE temp.z USING/**/zipfile('${made}')`,
          "SELECT sha3_query('SELECT 1')",
          "SELECT 1; SELECT 2",
        ]
      ) await refuses("sqlite_query", args(query), /pattern|One SQL statement/);
      assert.deepEqual(Deno.readFileSync(`${workspace}/app.db`), before);
      assert.deepEqual(namesIn(workspace), ["app.db", "data.json"]);
    },
    async sqlite_schema({ results }) {
      assert.deepEqual(await results("sqlite_schema", { database: "app.db" }), {
        objects: [{ type: "table", name: "t", sql: TABLE }],
      });
    },
    async sqlite_session({ results }) {
      await results("sqlite_session.create_temp", {
        command: "CREATE TEMP TABLE kept AS SELECT 6 * 7 AS n;",
      });
      const { output } = await results("sqlite_session.select", { command: "SELECT n FROM kept;" });
      assert.match(output, /^n\s+42\s*$/);
    },
  },
};
