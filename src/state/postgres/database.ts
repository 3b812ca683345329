/** The connections to the database that replicas share. */
import { ToolCladError } from "../../core/errors.ts";
import { secretNamed } from "../../project/config/approvals.ts";
import { projectSecret } from "../../project/secrets.ts";
import type { Project } from "../../project/types.ts";
import { DatabaseAway, newClient, newPool, type Pool, SETTINGS } from "./driver.ts";
import { migrate, type Queries, versionIn } from "./schema.ts";

export type { Queries };

export type OnNotice = (payload: string, line: Queries) => void;

export interface Listener extends Queries {
  close(): void;
}

const away = (cause: unknown): never => {
  throw cause instanceof ToolCladError ? cause : new DatabaseAway(cause);
};

function queriesOn(client: Pick<Pool, "query">): Queries {
  return {
    query: async <Row>(sql: string, values?: readonly unknown[]) =>
      (await client.query(sql, values as unknown[]).catch(away)).rows as Row[],
  };
}

/** The driver wants no second query on a connection while one runs. */
function oneAtATime({ query }: Queries): Queries {
  let last: Promise<unknown> = Promise.resolve();
  return {
    query<Row>(sql: string, values?: readonly unknown[]) {
      const rows = last.then(() => query<Row>(sql, values));
      last = rows.catch(() => {});
      return rows;
    },
  };
}

/** Connects on first use, and then makes or migrates the schema. Fails with a `ToolCladError`. */
export class Database implements Queries {
  readonly #url: () => Promise<string>;
  #open: { readonly url: string; readonly pool: Pool } | undefined;
  #migrated: Promise<Pool> | undefined;
  #closed = false;

  constructor(url: () => Promise<string>) {
    this.#url = url;
  }

  async query<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    return this.#watched(queriesOn(await this.#ready()).query<Row>(sql, values));
  }

  async transaction<T>(work: (queries: Queries) => Promise<T>): Promise<T> {
    return this.#watched(this.#transact(await this.#ready(), work));
  }

  /** The schema's version, or 0 if there is none. Changes nothing. */
  async version(): Promise<number> {
    return versionIn(await this.asItIs());
  }

  /** For queries that must not make or migrate the schema. */
  async asItIs(): Promise<Queries> {
    return queriesOn(await this.#pool());
  }

  /** A connection outside the pool, which listens on these channels. */
  async listen(
    channels: ReadonlyMap<string, OnNotice>,
    onLost: () => void,
  ): Promise<Listener> {
    this.#migrated = undefined;
    await this.#ready();
    const client = newClient(this.#open!.url);
    const close = (): void => void client.off("error", onLost).end().catch(() => {});
    const line = oneAtATime(queriesOn(client));
    client.on(
      "notification",
      ({ channel, payload = "" }) => channels.get(channel)?.(payload, line),
    );
    try {
      await client.connect();
      const listens = [...channels.keys()].map((name) => `listen ${client.escapeIdentifier(name)}`);
      await line.query([SETTINGS, ...listens].join("; "));
      client.on("error", onLost);
      return { ...line, close };
    } catch (thrown) {
      close();
      return away(thrown);
    }
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await this.#open?.pool.end();
  }

  /** The database that comes back may be an empty one, or have a new password. */
  #watched<T>(work: Promise<T>): Promise<T> {
    return work.catch((thrown) => {
      if (thrown instanceof DatabaseAway) this.#migrated = undefined;
      throw thrown;
    });
  }

  #ready(): Promise<Pool> {
    return this.#migrated ??= this.#pool().then(async (pool) => {
      await migrate(queriesOn(pool), (work) => this.#transact(pool, work));
      return pool;
    }).catch((thrown) => {
      this.#migrated = undefined;
      throw thrown;
    });
  }

  async #pool(): Promise<Pool> {
    const url = await this.#url();
    if (this.#closed) away("it has been closed");
    if (this.#open?.url === url) return this.#open.pool;
    const pool = newPool(url);
    this.#open?.pool.end().catch(() => {});
    this.#open = { url, pool };
    return pool;
  }

  async #transact<T>(pool: Pool, work: (queries: Queries) => Promise<T>): Promise<T> {
    const client = await pool.connect().catch(away);
    const queries = queriesOn(client);
    try {
      await queries.query("begin");
      const result = await work(queries);
      await queries.query("commit");
      client.release();
      return result;
    } catch (thrown) {
      // Ending the connection rolls back, even when the server no longer answers.
      client.release(true);
      throw thrown;
    }
  }
}

/** The database that `[state] postgres` names, which must be set. */
export function openDatabase(project: Project): Database {
  const { postgres } = project.config.state!;
  const secret = secretNamed(postgres);
  return new Database(async () => {
    if (secret === undefined) return postgres;
    await (await import("../../project/fetch_secret.ts")).fetchSecrets([secret], project);
    return projectSecret(secret, project);
  });
}
