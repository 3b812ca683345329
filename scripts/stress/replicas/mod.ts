/** Kills replicas and restarts their PostgreSQL under load, behind the example's nginx. */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TIMING } from "../../../src/state/postgres/pulse.ts";
import { startNginx } from "../../../tests/support/nginx.ts";
import { type Postgres, startPostgres } from "../../../tests/support/postgres.ts";
import { run } from "../../bench/workspace.ts";
import { type Bed, until } from "../scene.ts";
import { checkCopies, checkRuns } from "./checks.ts";
import { onMachine, type Replica, startReplicas } from "./fleet.ts";
import { Load } from "./load.ts";
import { projectFiles } from "./tools.ts";

const FLAGS = ["--token-file", "tokens.toml", "--job-after", "0.5"];

type Fault = (victim: Replica) => Promise<void>;

function faultsOf(postgres: Postgres, replicas: Replica[], account: string): Fault[] {
  /** A tool sits in its lock until the fault is over, and a while after, unless it is stopped. */
  const lingering = (fault: Fault, afterMs: number): Fault => async (victim) => {
    Deno.writeTextFileSync(join(account, "linger"), "");
    await sleep(1000);
    await fault(victim);
    await sleep(afterMs);
    Deno.removeSync(join(account, "linger"));
  };
  const outage = (how: "orderly" | "crash", ms: number): Fault =>
    lingering(() => postgres.stop(how).then(() => sleep(ms)).then(postgres.start), 3000);
  const kill: Fault = (victim) => victim.server.kill().then(() => victim.start());
  /** So that the holder is among them. Its tool must be gone before its lock is. */
  const killEach = lingering(async () => {
    for (const replica of replicas) await kill(replica);
  }, TIMING.leaseMs + 3000);
  const both: Fault = async (victim) => {
    await postgres.stop("crash");
    await sleep(1000);
    await victim.server.kill();
    await postgres.start();
    await victim.start();
  };
  return [outage("crash", 0), kill, both, outage("orderly", TIMING.leaseMs + 1000), killEach];
}

export async function shakeReplicas(bed: Bed, count: number, faults: number): Promise<string> {
  await using stack = new AsyncDisposableStack();
  const { workspace, cli } = bed;
  const account = workspace.project().dir;
  const project = workspace.project(projectFiles(account));
  const postgres = stack.use(await startPostgres());
  const databaseUrl = postgres.url;
  const replicas = await startReplicas(stack, { project, cli, databaseUrl }, count, FLAGS);
  const nginx = stack.use(await startNginx(project.dir, replicas.map(({ server }) => server.url)));

  const load = new Load(nginx.url);
  /** Whatever a fault took has come back, so the next one finds locks that are held. */
  async function recovery(): Promise<void> {
    await Promise.all(replicas.map((replica) => replica.awaitReady()));
    for (const tool of ["quick", "locked", "seated", "stubborn"] as const) {
      const before = load.count(tool, "success");
      await until(`${tool} to succeed again`, () => load.count(tool, "success") > before);
    }
  }
  try {
    const kinds = faultsOf(postgres, replicas, account);
    await recovery();
    for (let n = 0; n < faults; n++) {
      await sleep(n * 370 % 1500);
      await kinds[n % kinds.length]!(replicas[n % count]!);
      await recovery();
      console.log(`fault ${n + 1} of ${faults}: ${load.sent} calls sent`);
    }
  } finally {
    await load.end();
    console.log([...load.endings].map(([what, times]) => `${what} ${times}`).sort().join(", "));
  }

  const ran = checkRuns(account, load);
  await Promise.all(replicas.map((replica) => replica.stop()));
  const auditor = onMachine(project, "auditor", databaseUrl);
  await checkCopies(auditor, cli, load);
  for (const machine of [auditor, ...replicas.map(({ project }) => project)]) {
    await run(machine, [...cli, "evidence", "verify"]);
  }
  return `${count} replicas, ${faults} faults, ${load.sent} calls sent, ${ran} run, ` +
    `${load.told.size} acknowledged: none ran twice or is missing, locks and limits held, ` +
    "and every chain verifies";
}
