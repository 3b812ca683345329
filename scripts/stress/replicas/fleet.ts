/** Replicas on one PostgreSQL, each with its own evidence root, which can be killed and put back. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { freePort } from "../../../tests/support/mock_server.ts";
import type { Project } from "../../bench/workspace.ts";
import { until } from "../scene.ts";
import { type Server, startServer } from "../server.ts";

export const STATE = '[state]\npostgres = "{_secret:state_url}"\n';

/** The project as one machine sees it: with the database, and an evidence root of its own. */
export function onMachine(project: Project, name: string, databaseUrl: string): Project {
  const evidence = join(project.evidence, name);
  const own = { TOOLCLAD_EVIDENCE_DIR: evidence, TOOLCLAD_SECRET_STATE_URL: databaseUrl };
  const env = { ...project.options.env, ...own };
  return { ...project, evidence, options: { ...project.options, env } };
}

export class Replica {
  readonly project: Project;
  readonly #cli: string[];
  readonly #flags: readonly string[];
  readonly #port = freePort();
  readonly #lives: Server[] = [];

  constructor(project: Project, cli: string[], flags: readonly string[]) {
    this.project = project;
    this.#cli = cli;
    this.#flags = flags;
  }

  get server(): Server {
    return this.#lives.at(-1)!;
  }

  async start(): Promise<void> {
    const options = { flags: this.#flags, port: this.#port };
    this.#lives.push(await startServer(this.project, this.#cli, options));
  }

  awaitReady(): Promise<void> {
    return until("a replica to be ready", async () => {
      const response = await fetch(new URL("/readyz", this.server.url));
      await response.body?.cancel();
      return response.ok;
    });
  }

  /** Throws unless it ends in good order, and never logged a fault of its own. */
  async stop(): Promise<void> {
    assert.ok(await this.server.stop(), "a replica did not end in good order on SIGTERM");
    assert.deepEqual(this.#lives.flatMap(({ complaints }) => complaints).slice(0, 5), []);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#lives.at(-1)?.stop();
  }
}

/** Starts them all at once, and leaves it to `stack` to stop them. */
export async function startReplicas(
  stack: AsyncDisposableStack,
  { project, cli, databaseUrl }: { project: Project; cli: string[]; databaseUrl: string },
  count: number,
  flags: readonly string[],
): Promise<Replica[]> {
  const replicas = Array.from(
    { length: count },
    (_, n) => stack.use(new Replica(onMachine(project, `replica-${n}`, databaseUrl), cli, flags)),
  );
  const starts = replicas.map((replica) => replica.start());
  await Promise.allSettled(starts);
  await Promise.all(starts);
  return replicas;
}
