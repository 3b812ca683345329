/** The connections that a toolbox keeps between calls. */
import { untilAborted } from "../../core/async.ts";
import { ToolCladError } from "../../core/errors.ts";
import type { Destination } from "./client.ts";
import { Connection } from "./connection.ts";
import { hostUnavailable } from "./failures.ts";

/** sshd allows ten sessions on a connection, of which one is the connection's own. */
const SESSIONS_EACH = 8;
const IDLE_MS = 300_000;
const MOST_KEPT = 200;
const MOST_DEATHS = 3;

interface Kept {
  readonly key: string;
  readonly connection: Connection;
  users: number;
  idle?: ReturnType<typeof setTimeout>;
}

export class ConnectionPool {
  /** The longest unused comes first. */
  readonly #kept = new Set<Kept>();
  readonly #closing = new Set<Promise<void>>();
  #closed = false;

  #drop(kept: Kept): void {
    if (!this.#kept.delete(kept)) return;
    clearTimeout(kept.idle);
    const closing = kept.connection.close().then(() => void this.#closing.delete(closing));
    this.#closing.add(closing);
  }

  #take(destination: Destination): Kept {
    if (this.#closed) throw new ToolCladError("cancelled", "the toolbox has been closed");
    const key = JSON.stringify(destination);
    const all = [...this.#kept];
    const kept: Kept =
      all.find((one) => one.key === key && one.connection.usable && one.users < SESSIONS_EACH) ??
        { key, connection: new Connection(destination), users: 0 };
    clearTimeout(kept.idle);
    kept.users++;
    this.#kept.delete(kept);
    this.#kept.add(kept);
    const unused = this.#kept.size > MOST_KEPT && all.find(({ users }) => users === 0);
    if (unused) this.#drop(unused);
    return kept;
  }

  #release(kept: Kept): void {
    if (--kept.users > 0 || !this.#kept.has(kept)) return;
    if (kept.connection.usable) kept.idle = setTimeout(() => this.#drop(kept), IDLE_MS);
    else this.#drop(kept);
  }

  /** Lends a connection that has just been seen to work, and has room for one more session. */
  async use<Result>(
    destination: Destination,
    signal: AbortSignal | undefined,
    work: (connection: Connection) => Promise<Result>,
  ): Promise<Result> {
    for (let deaths = 0; deaths < MOST_DEATHS; deaths++) {
      const kept = this.#take(destination);
      const { connection } = kept;
      try {
        const alive = await untilAborted(connection.ready.then(() => connection.isAlive()), signal);
        if (alive) return await work(connection);
        // Whatever ended this connection has very likely ended the host's others.
        for (const other of this.#kept) {
          if (other.key === kept.key && other.users === 0) this.#drop(other);
        }
      } finally {
        this.#release(kept);
      }
    }
    throw hostUnavailable("each connection closed just after its login; read sshd's log there");
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const kept of this.#kept) this.#drop(kept);
    await Promise.all(this.#closing);
  }
}
