/** Replicas of one project, each with an evidence folder of its own, behind the example's nginx. */
import { serveProject } from "../e2e/serve_fixture.ts";
import { tokenFile, tokenOf } from "../e2e/team_fixture.ts";
import { cli } from "../support/cli.ts";
import { connectHttp, startHttp } from "../support/mcp_client.ts";
import { startNginx } from "../support/nginx.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";
import type { Tree } from "../support/project.ts";

export const STATE = '[state]\npostgres = "{_secret:state_url}"\n';

export function testWithFleet(programs: string[], name: string, body) {
  testWithPostgres(["nginx", ...programs], name, body);
}

type Options = { files?: Tree; config?: string; flags?: string[]; prepare?(project): void };

/** All three start at once on an empty database. Declare it with `await using`. */
export async function startFleet({ files, config = "", flags, prepare }: Options = {}) {
  await using stack = new AsyncDisposableStack();
  const project = stack.use(
    serveProject({ "tokens.toml": tokenFile(), "toolclad.toml": STATE + config, ...files }),
  );
  prepare?.(project);
  const postgres = stack.use(await startPostgres());
  const envOf = (name: number | string) => ({
    TOOLCLAD_SECRET_STATE_URL: postgres.url,
    TOOLCLAD_EVIDENCE_DIR: project.path(`.evidence-${name}`),
  });
  const args = flags ?? ["--token-file", "tokens.toml", "--job-after", "0.3"];
  const starts = await Promise.allSettled(
    [0, 1, 2].map(async (n) => stack.use(await startHttp(project, args, { env: envOf(n) }))),
  );
  const replicas = starts.map((start) => {
    if (start.status === "rejected") throw start.reason;
    return start.value;
  });
  const nginx = stack.use(await startNginx(project.dir, replicas.map(({ url }) => url)));
  const owned = stack.move();

  /** A client that is closed with the fleet. Its caller is `agent` unless another is named. */
  const connect = async ({ url }, { caller = "agent", ...options } = {}) =>
    owned.use(await connectHttp(url, { token: tokenOf(caller), ...options }));
  return {
    project,
    postgres,
    replicas,
    nginx,
    connect,
    /** One client for each replica, so that a test knows which replica it asks. */
    connectToEach: (options = {}) => Promise.all(replicas.map((each) => connect(each, options))),
    /** Runs toolclad as on a machine that has the database, and no replica's files. */
    cli: (...words: string[]) => cli(project, words, { env: envOf("elsewhere") }),
    /** The lines of one event in the logs of all. */
    logs: (event: string) => replicas.flatMap((replica) => replica.logs(event)),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
