import { untilAborted } from "../../core/async.ts";
import { Connection } from "./connection.ts";
import type { McpRequest } from "./plan.ts";
import { HttpStatusError } from "./http_fetch.ts";

/** A remote server can restart or forget us without a sign, so after a pause it is pinged. */
const REMOTE_TRUST_MS = 5000;
/** Each set of roots or targets has a server of its own, and only the latest are kept idle. */
const MOST_IDLE = 3;

interface Entry {
  readonly server: string;
  readonly settings: string;
  readonly connection: Connection;
  calls: number;
  /** The server has forgotten its session. It is closed once its calls have had their answers. */
  forgotten?: boolean;
  /** When it must next be pinged before use. */
  trustedUntil: number;
  check?: Promise<void> | undefined;
}

const isForgotten = (thrown: unknown): boolean =>
  thrown instanceof HttpStatusError && thrown.sessionForgotten;

/** One connection for each server's settings and confinement, replaced when it has died. */
export class Connections {
  readonly #entries = new Map<string, Entry>();
  readonly #closing = new Set<Promise<void>>();

  /**
   * Runs `work` on a connection that is believed to be sound. Only if the server turns it away for
   * a session that it has forgotten is it run again, once, with `renewed` set.
   */
  use<T>(
    request: McpRequest,
    evidenceRoot: string,
    signal: AbortSignal,
    work: (connection: Connection, renewed: boolean) => Promise<T>,
  ): Promise<T> {
    const attempt = (renewed: boolean): Promise<T> =>
      this.#attempt(request, evidenceRoot, signal, (connection) => work(connection, renewed));
    return attempt(false).catch((thrown) => {
      if (!isForgotten(thrown)) throw thrown;
      return attempt(true);
    });
  }

  async #attempt<T>(
    request: McpRequest,
    evidenceRoot: string,
    signal: AbortSignal,
    work: (connection: Connection) => Promise<T>,
  ): Promise<T> {
    const key = JSON.stringify([request.server, request.launch, request.remote]);
    await untilAborted(this.#check(key), signal);
    signal.throwIfAborted();
    const entry = this.#entryFor(key, request, evidenceRoot);
    entry.calls++;
    // The map is in order of use.
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    try {
      const result = await work(entry.connection);
      entry.trustedUntil = request.remote ? performance.now() + REMOTE_TRUST_MS : Infinity;
      return result;
    } catch (thrown) {
      entry.trustedUntil = 0;
      entry.forgotten ||= isForgotten(thrown);
      throw thrown;
    } finally {
      // A start that no one is waiting for any more may never end.
      const useless = entry.forgotten || entry.connection.state !== "open";
      if (--entry.calls === 0 && useless) this.#drop(key, entry);
    }
  }

  async close(): Promise<void> {
    for (const [key, entry] of this.#entries) this.#drop(key, entry);
    await Promise.all(this.#closing);
  }

  /** Drops a connection that is in doubt and does not answer. A busy server is left alone. */
  #check(key: string): Promise<void> | undefined {
    const entry = this.#entries.get(key);
    if (entry?.connection.state !== "open" || entry.calls > 0) return undefined;
    if (performance.now() < entry.trustedUntil) return undefined;
    return entry.check ??= entry.connection.responds().then((responds) => {
      entry.check = undefined;
      if (!responds) this.#drop(key, entry);
    });
  }

  #entryFor(key: string, request: McpRequest, evidenceRoot: string): Entry {
    const known = this.#entries.get(key);
    if (known?.connection.state === "closed") this.#drop(key, known);
    else if (known && !known.forgotten) return known;
    const { server, launch, remote } = request;
    const settings = JSON.stringify([launch?.argv, launch?.env, remote]);
    const idle = [...this.#entries].filter(([, it]) => it.server === server && it.calls === 0);
    for (const [rank, [otherKey, other]] of idle.reverse().entries()) {
      if (other.settings !== settings || rank >= MOST_IDLE) this.#drop(otherKey, other);
    }
    const connection = new Connection(request, evidenceRoot);
    return { server, settings, connection, calls: 0, trustedUntil: Infinity };
  }

  #drop(key: string, entry: Entry): void {
    if (this.#entries.get(key) === entry) this.#entries.delete(key);
    const closing = entry.connection.close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}
