/** The schema's versions, and the steps from each to the next. */
import { ToolCladError } from "../../core/errors.ts";
import { LEDGER_TABLES } from "../ledger/tables.ts";
import { STATE_TABLES } from "./tables.ts";

export interface Queries {
  query<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]>;
}

type Transact = (work: (queries: Queries) => Promise<void>) => Promise<void>;

/** Step N makes version N + 1. A step that has been released never changes. */
const MIGRATIONS: readonly string[] = [STATE_TABLES + LEDGER_TABLES];

export const SCHEMA_VERSION: number = MIGRATIONS.length;

/** 0 where there is no schema yet. Refuses one that a later release made. */
export async function versionIn(db: Queries): Promise<number> {
  const made = await db.query(
    "select from pg_tables where schemaname = 'toolclad' and tablename = 'schema_version'",
  );
  if (made.length === 0) return 0;
  const [row] = await db.query<{ version: number }>("select version from toolclad.schema_version");
  if (row && row.version <= SCHEMA_VERSION) return row.version;
  throw new ToolCladError(
    "invalid_config",
    `the database of [state] postgres has schema version ${row?.version ?? "unknown"}, and this ` +
      `toolclad knows only up to ${SCHEMA_VERSION}: upgrade toolclad`,
  );
}

/** Of replicas that start together, one does the work while the others wait. */
export async function migrate(db: Queries, transact: Transact): Promise<void> {
  if (await versionIn(db) === SCHEMA_VERSION) return;
  await transact(async (tx) => {
    await tx.query("select pg_advisory_xact_lock(hashtextextended('toolclad schema', 0))");
    const version = await versionIn(tx);
    if (version === 0) {
      // Asked first, so that an account which owns a schema made for it needs no more than that.
      const made = await tx.query("select from pg_namespace where nspname = 'toolclad'");
      if (made.length === 0) await tx.query("create schema toolclad");
      await tx.query("create table toolclad.schema_version as select 0 as version");
    }
    for (const step of MIGRATIONS.slice(version)) await tx.query(step);
    await tx.query("update toolclad.schema_version set version = $1", [SCHEMA_VERSION]);
  });
}
