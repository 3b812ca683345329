/** Whether the database of `[state]` can be used. It changes nothing there. */
import { evidenceRoot } from "../../evidence/root.ts";
import type { Project } from "../../project/types.ts";
import { copyHealth } from "../../state/ledger/health.ts";
import { type Database, openDatabase } from "../../state/postgres/database.ts";
import { SCHEMA_VERSION } from "../../state/postgres/schema.ts";
import type { Findings } from "./findings.ts";

const FACTS = `select current_setting('server_version') as release,
  current_setting('transaction_read_only') = 'on' as read_only,
  current_setting('fsync') = 'on' and current_setting('synchronous_commit') <> 'off' as durable,
  coalesce((select has_schema_privilege(oid, 'create') from pg_namespace where nspname = 'toolclad'),
    has_database_privilege(current_database(), 'create')) as may_create`;

type Facts = { release: string } & Record<"read_only" | "durable" | "may_create", boolean>;

async function check(database: Database, project: Project, findings: Findings): Promise<void> {
  const version = await database.version();
  const { release, read_only, durable, may_create } = (await (await database.asItIs())
    .query<Facts>(FACTS))[0]!;
  const isCurrent = version === SCHEMA_VERSION;
  const fault = read_only
    ? "is read-only: name the primary"
    : !isCurrent && !may_create
    ? "does not let this account make the schema: let it own the database, or a schema named toolclad"
    : undefined;
  if (fault) return findings.add("state", "problem", `the database of [state] postgres ${fault}`);
  const schema = isCurrent
    ? `its schema has version ${version}`
    : `the first server to start ${version === 0 ? "makes" : "migrates"} its schema`;
  findings.add("state", "ok", `PostgreSQL ${release.split(" ")[0]} answers, and ${schema}`);
  if (!durable) {
    const risk = "a crash of the database can forget a lock: turn fsync and synchronous_commit on";
    findings.add("state", "warning", risk);
  }
  if (!isCurrent) return;
  const { summary, warnings } = await copyHealth(database, evidenceRoot(project.config));
  findings.add("state", "ok", summary);
  for (const warning of warnings) findings.add("state", "warning", warning);
}

export async function checkState(project: Project, findings: Findings): Promise<void> {
  const database = openDatabase(project);
  await findings.attempt("state", () => check(database, project, findings));
  await database.close();
}
