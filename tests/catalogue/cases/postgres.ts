import assert from "node:assert/strict";
import { startPostgres } from "../../support/postgres.ts";
import { type Group, namesIn, openBench } from "../bench.ts";

const PASSWORD = "only-for-reading";

export const postgres: Group = {
  programs: ["psql", "script", "bwrap"],
  async open(tools, sandbox, stack) {
    const server = stack.use(await startPostgres());
    await server.admin(`CREATE ROLE readonly LOGIN PASSWORD '${PASSWORD}'`);
    await server.sql(
      "CREATE TABLE t (id serial, name text)",
      "INSERT INTO t (name) VALUES ('O''Brien'), (NULL)",
      "CREATE FUNCTION wipe() RETURNS void SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM t'",
      "GRANT SELECT ON t TO readonly",
    );
    const edit = (text: string) =>
      text.replaceAll("5432", `${server.port}`).replace('"app"', `"${server.database}"`)
        .replace('"agent"', `"${server.user}"`);
    const env = {
      TOOLCLAD_SECRET_PG_READONLY_PASSWORD: PASSWORD,
      TOOLCLAD_SECRET_PG_PASSWORD: server.password,
    };
    return { ...stack.use(await openBench(tools, sandbox, { edit, env })), server };
  },
  cases: {
    async psql_query({ results, fails, server, workspace }) {
      const rows = async (query) => (await results("psql_query", { query })).rows;
      assert.deepEqual(
        await rows("SELECT id, name AS q FROM t\nORDER BY id -- oldest first"),
        [{ id: 1, q: "O'Brien" }, { id: 2, q: null }],
      );
      assert.deepEqual(await rows("SELECT * FROM t WHERE false"), []);
      assert.deepEqual(await rows(`SELECT '${PASSWORD}' AS p`), [{ p: "[redacted]" }]);

      const failing = {
        "DELETE FROM t": /syntax error|cannot open DELETE/,
        "WITH gone AS (DELETE FROM t RETURNING id) SELECT * FROM gone": /top level|read-only/,
        "SELECT wipe()": /read-only transaction/,
        "SELECT set_config('transaction_read_only', 'off', true), wipe()": /read-write mode/,
        "SELECT nextval('t_id_seq')": /permission denied|read-only/,
        "SELECT pg_read_file('PG_VERSION')": /permission denied/,
        [`COPY t TO PROGRAM 'touch ${workspace}/made'`]: /syntax error|cannot open COPY/,
        [`\\! touch ${workspace}/made`]: /syntax error/,
        [`SELECT 1) AS q\n\\! touch ${workspace}/made`]: /syntax error/,
        "SELECT :DBNAME": /syntax error/,
      };
      for (const [query, why] of Object.entries(failing)) await fails("psql_query", { query }, why);
      assert.equal(await server.sql("SELECT count(*) FROM t"), "2");
      assert.deepEqual(namesIn(workspace), []);
    },
    async psql_session({ results }) {
      const command = "SELECT name FROM t WHERE id = 1;";
      assert.match((await results("psql_session.select", { command })).output, /^name\s+O'Brien/);
    },
  },
};
