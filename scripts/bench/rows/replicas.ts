/** `serve --http` with its state in a PostgreSQL on this machine, which waits for the disk. */
import { startPostgres } from "../../../tests/support/postgres.ts";
import { Replica, startReplicas, STATE } from "../../stress/replicas/fleet.ts";
import { medians, timed } from "../rounds.ts";
import type { Figure, Row } from "../row.ts";
import { SHARED_CALLS, sharedFiles } from "../shared_calls.ts";

export const shared: Row = async ({ workspace, cli }) => {
  await using stack = new AsyncDisposableStack();
  const { url: databaseUrl } = stack.use(await startPostgres({ fsync: "on" }));
  const project = workspace.project(sharedFiles(STATE));
  const [replica] = await startReplicas(stack, { project, cli, databaseUrl }, 1, ["--no-auth"]);
  const alone = stack.use(new Replica(workspace.project(sharedFiles("")), cli, ["--no-auth"]));
  await alone.start();

  const figures: Figure[] = [];
  for (const [kind, prepare] of Object.entries(SHARED_CALLS)) {
    const contender = async ({ server: { url } }: Replica): Promise<() => Promise<number>> => {
      const call = await prepare(url);
      return timed(() => call(url));
    };
    const times = await medians({ rounds: 300, warmUp: 100 }, {
      measured: await contender(replica!),
      base: await contender(alone),
    });
    const work = `${kind} over HTTP, with shared state`;
    figures.push({ work, baseline: "without", unit: "ms", target: 1.5, ...times });
  }
  return figures;
};
