import assert from "node:assert/strict";
import { findProgram } from "../../support/needs.ts";
import { eventually } from "../../support/project.ts";
import { type Group, namesIn, prepare } from "../bench.ts";
import { postgres } from "../cases/postgres.ts";
import { queries } from "../cases/queries.ts";

const JOIN = "SELECT a.id, b.id FROM (SELECT 1 AS id) a JOIN (SELECT 2 AS id) b ON true";
const ODD_TEXT = "it's \"é\" \\u0041 \\\n\t\x01,NULL,X'00'";

/** A database in WAL mode: at rest, with a writer attached, and copied with its log. */
async function readsWal({ exact, workspace }) {
  const dir = `${workspace}/wal 100%?#`;
  Deno.mkdirSync(dir);
  const count = async (name: string) => {
    const before = namesIn(dir);
    const database = `wal 100%?#/${name}`;
    assert.equal((await exact("sqlite_schema", { database })).objects.length, 1);
    const { rows } = await exact("sqlite_query", { database, query: "SELECT count(*) n FROM t" });
    assert.deepEqual(namesIn(dir), before);
    return rows[0].n;
  };
  prepare(dir, ["sqlite3", "a.db", "PRAGMA journal_mode=WAL", "CREATE TABLE t AS SELECT 1"]);
  assert.equal(await count("a.db"), 1);

  const writer = new Deno.Command(findProgram("sqlite3"), {
    args: ["a.db"],
    cwd: dir,
    stdin: "piped",
  }).spawn();
  const input = writer.stdin.getWriter();
  try {
    await input.write(
      new TextEncoder().encode("INSERT INTO t VALUES (2);\n.once done\nSELECT 1;\n"),
    );
    await eventually(() => namesIn(dir).includes("done"), "the row to be written");
    assert.equal(await count("a.db"), 2);
    for (const end of ["", "-wal"]) Deno.copyFileSync(`${dir}/a.db${end}`, `${dir}/b.db${end}`);
    assert.equal(await count("b.db"), 2);
  } finally {
    await input.close();
    await writer.status;
  }
}

export const oddQueries: Group = {
  ...queries,
  cases: {
    async sqlite_query({ exact, warns, refuses }) {
      const args = (query) => ({ database: "app.db", query });
      const rows = async (query) => (await exact("sqlite_query", args(query))).rows;
      assert.deepEqual((await warns("sqlite_query", args(JOIN), /id_2/)).rows, [{
        id: 1,
        id_2: 2,
      }]);
      assert.deepEqual(await rows("SELECT 'a;b' AS sha1sum, 6/-2 AS [;'] /* ; */ -- it's;\n;"), [
        { sha1sum: "a;b", ";'": -3 },
      ]);
      assert.equal((await rows("EXPLAIN SELECT 1"))[0].opcode, "Init");
      assert.match((await rows("EXPLAIN QUERY PLAN SELECT * FROM t"))[0].detail, /SCAN/);
      const values = {
        "x'00ff41'": { hex: "00ff41" },
        "x''": { hex: "" },
        "''": "",
        "''''": "'",
        "9007199254740993": "9007199254740993",
        "0.1": 0.1,
        "-1e999": "-Inf",
        [`char(${[...ODD_TEXT].map((c) => c.codePointAt(0))})`]: ODD_TEXT,
      };
      const list = Object.keys(values).map((sql, index) => `${sql} AS c${index}`);
      const both = await rows(`SELECT ${list} FROM t`);
      assert.deepEqual(both.map(Object.values), [Object.values(values), Object.values(values)]);
      await warns("sqlite_query", args("SELECT CAST(x'e9' AS TEXT)"), /U\+FFFD/);
      const wide = "SELECT printf('%.*c', 500000, 'x') FROM generate_series(1, 30)";
      await warns("sqlite_query", args(wide), /max_bytes/);

      for (const first of ["';'", "1 --'\n", "1 /*'*/", "1 [']", "1 `'`", '1 "\'"', "$a(')"]) {
        await refuses("sqlite_query", args(`SELECT ${first}; SELECT 2 --'`), /One SQL statement/);
      }
    },
    sqlite_schema: readsWal,
    async sqlite_session({ results, warns, refuses }) {
      await warns("sqlite_session.select", { command: "SELECT nothing;" }, /probably failed/);
      const select = async (command) =>
        (await results("sqlite_session.select", { command })).output;
      assert.match(await select("SELECT 'a;b' AS v;"), /^v\s+a;b\s*$/);
      assert.match(await select("EXPLAIN QUERY PLAN SELECT 1;"), /SCAN/);
      for (const command of ["SELECT ';'; SELECT 2;", "SELECT 'open;", "SELECT 1 --';';"]) {
        await refuses("sqlite_session.select", { command }, /One statement/);
      }
    },
    async jq_query({ exact, warns, fails, project }) {
      project.write("workspace/ids.jsonl", '{"id": 1234567890123456789, "n": 1}\n{"n": "x"}\n{}');
      const args = (filter) => ({ filter, path: "ids.jsonl" });
      for (const filter of [".id", ".id | tostring", "select(.id == 1234567890123456788) | .n"]) {
        await warns("jq_query", args(filter), /2\^53/);
      }
      project.write("workspace/later.jsonl", "1\n1234567890123456789");
      await warns(
        "jq_query",
        { filter: "[., inputs] | map(tostring)", path: "later.jsonl" },
        /2\^53/,
      );
      await fails("jq_query", args(".n + 1"), /cannot be added/);
      const filter = "[], null, 9007199254740991 / 2 # a comment \\";
      assert.deepEqual(await exact("jq_query", { filter, path: "data.json" }), {
        values: [[], null, 4503599627370495.5],
      });
    },
  },
};

export const oddPostgres: Group = {
  ...postgres,
  cases: {
    async psql_query({ exact, warns, fails, refuses, server }) {
      const rows = async (query) => (await exact("psql_query", { query })).rows;
      assert.deepEqual((await warns("psql_query", { query: JOIN }, /id_2/)).rows, [
        { id: 1, id_2: 2 },
      ]);
      assert.deepEqual(await rows("SELECT 'a;b' AS sha1sum, $$;$$ AS b;"), [
        { sha1sum: "a;b", b: ";" },
      ]);
      assert.match((await rows("EXPLAIN SELECT * FROM t"))[0]["QUERY PLAN"], /Seq Scan on t/);
      assert.deepEqual(await rows("SHOW application_name"), [{ application_name: "toolclad" }]);
      assert.deepEqual(
        await rows(`SELECT 9007199254740993 AS n, '\\x00ff'::bytea AS b, '[1,\n2]'::json AS j`),
        [{ n: "9007199254740993", b: "\\x00ff", j: [1, 2] }],
      );
      await warns("psql_query", { query: "SELECT 1234567890123456.789 AS n" }, /digits/);
      await fails("psql_query", { query: "SELECT 1; SELECT 2" }, /multi-query/);
      await fails("psql_query", { query: "COMMIT; DELETE FROM t" }, /multi-query|permission/);
      await fails("psql_query", { query: "SELECT 1 / (2 - id) FROM t" }, /division by zero/);
      await refuses("psql_query", { query: "$toolclad$; SELECT 2 --" }, /quote mark/);
      assert.equal(await server.sql("SELECT count(*) FROM t"), "2");
    },
    async psql_session({ results, warns, refuses }) {
      await warns("psql_session.select", { command: "SELECT nothing;" }, /probably failed/);
      const select = async (command) => (await results("psql_session.select", { command })).output;
      assert.match(await select("SELECT 'a;b:HOST'::text AS v;"), /^v\s+a;b:HOST\s*$/);
      assert.match(await select("SHOW application_name;"), /toolclad/);
      assert.match(await select("EXPLAIN SELECT * FROM t;"), /Seq Scan/);
      const others = ["SELECT ';'; SELECT 2;", "SELECT 'open;", "EXPLAIN ANALYZE DELETE FROM t;"];
      for (const command of others) {
        await refuses("psql_session.select", { command }, /One statement/);
      }
    },
  },
};
