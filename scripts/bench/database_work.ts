/**
 * Prints what PostgreSQL does for each kind of call, and for a replica that has no calls. Calls go
 * to the replicas in turn, one at a time. The only argument is the number of replicas. Needs Linux.
 */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { descendantsOf } from "../../src/process/proc.ts";
import { type Postgres, startPostgres } from "../../tests/support/postgres.ts";
import { fail } from "../build/repo.ts";
import { startReplicas, STATE } from "../stress/replicas/fleet.ts";
import { bundled } from "./builds.ts";
import { describeMachine } from "./report.ts";
import { SHARED_CALLS, sharedFiles } from "./shared_calls.ts";
import { Workspace } from "./workspace.ts";

const CALLS = 1000;
const IDLE_SECONDS = 20;
/** Long enough for the last records to be copied. */
const SETTLE_MS = 1500;

/** The processor time of each of the server's processes, in milliseconds. */
function processorTimes(server: number): Map<number, number> {
  return new Map([server, ...descendantsOf(server)].flatMap((pid): [number, number][] => {
    try {
      return [[pid, parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8")) / 1e6]];
    } catch {
      return [];
    }
  }));
}

/** A row of the table: what the server did during `work`, divided by `times`. */
async function measure(postgres: Postgres, times: number, work: () => unknown): Promise<string> {
  const lsn = await postgres.admin("SELECT pg_current_wal_insert_lsn()");
  await postgres.admin("SELECT pg_stat_statements_reset()");
  const before = processorTimes(postgres.pid()!);
  const start = performance.now();
  await work();
  const seconds = (performance.now() - start) / 1000;
  await sleep(SETTLE_MS);
  const milliseconds = [...processorTimes(postgres.pid()!)]
    .reduce((sum, [pid, time]) => sum + time - (before.get(pid) ?? 0), 0);
  const [statements, bytes, connections] = (await postgres.admin(
    `SELECT sum(calls) FROM pg_stat_statements WHERE userid = '${postgres.user}'::regrole`,
    `SELECT pg_current_wal_insert_lsn() - '${lsn}'`,
    `SELECT count(*) FROM pg_stat_activity WHERE usename = '${postgres.user}'`,
  )).split("\n").map(Number);
  const each = [statements!, milliseconds, bytes!].map((total) => (total / times).toFixed(2));
  return [...each, connections, seconds.toFixed(1)].join(" | ");
}

async function report(workspace: Workspace, count: number): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const { cli } = await bundled("deno", workspace);
  const settings = { fsync: "on", shared_preload_libraries: "pg_stat_statements" };
  const postgres = stack.use(await startPostgres(settings));
  await postgres.admin("CREATE EXTENSION pg_stat_statements");
  const scene = { project: workspace.project(sharedFiles(STATE)), cli, databaseUrl: postgres.url };
  const replicas = await startReplicas(stack, scene, count, ["--no-auth"]);
  const urls = replicas.map(({ server }) => server.url);

  console.log(`${count} replicas on ${describeMachine()}\n`);
  console.log("Work | Statements | Processor ms | Log bytes | Connections of all | Seconds in all");
  const idle = await measure(
    postgres,
    IDLE_SECONDS * count,
    () => sleep(IDLE_SECONDS * 1000 - SETTLE_MS),
  );
  console.log(`One idle replica, each second | ${idle}`);
  for (const [kind, prepare] of Object.entries(SHARED_CALLS)) {
    const call = await prepare(urls[0]!);
    const row = await measure(postgres, CALLS, async () => {
      for (let n = 0; n < CALLS; n++) await call(urls[n % count]!);
    });
    console.log(`${kind} | ${row}`);
  }
}

const [count = "3", ...extra] = Deno.args;
if (!/^[1-9]\d?$/.test(count) || extra.length > 0) {
  fail("usage: deno run -A scripts/bench/database_work.ts [REPLICAS]");
}
const workspace = new Workspace();
await report(workspace, Number(count)).finally(() => workspace.remove());
