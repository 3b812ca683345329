/**
 * Locks and places under a limit, as rows that expire unless their holder renews them. An advisory
 * lock would not do: a restart of the database frees it at once, while its tool still runs.
 */
import { anySignal, deferred, untilAborted } from "../../core/async.ts";
import { Cancellation } from "../../core/cancellation.ts";
import { pause } from "../../core/waiting.ts";
import { platform } from "../../platform/mod.ts";
import type { Lease, Limits, Waiting } from "../state.ts";
import type { Queries } from "./database.ts";
import { DatabaseAway } from "./driver.ts";
import { digestOf } from "./names.ts";
import type { Outbox } from "./outbox.ts";
import { type Pulse, UNHURRIED } from "./pulse.ts";

const CHANNEL = "toolclad_leases";
const LOST = "it lost its lock, which could not be renewed in the database of [state] postgres";

/** This process's calls that ask for the same. Only the first of them asks the database. */
interface Line {
  readonly names: readonly string[];
  readonly members: Set<Waiting>;
  tail: Promise<void>;
  isBlocked: boolean;
  /** Fires when one of the names may have come free. */
  change: AbortController;
}

interface Held {
  readonly lost: AbortController;
  timer?: ReturnType<typeof setTimeout>;
}

export class Leases {
  readonly #lines = new Map<string, Line>();
  readonly #held = new Map<string, Held>();
  readonly #releasing = new Map<string, Promise<void>>();
  readonly #pulse: Pulse;
  readonly #outbox: Outbox;

  constructor(pulse: Pulse, outbox: Outbox) {
    this.#pulse = pulse;
    this.#outbox = outbox;
    pulse.onBeat((line) => this.#renew(line));
    pulse.listen(CHANNEL, (name) => {
      for (const line of this.#lines.values()) if (line.names.includes(name)) line.change.abort();
    });
  }

  async take(kind: string, limits: Limits, waiting: Waiting): Promise<Lease> {
    const names = [...limits.keys()].map((name) => digestOf(kind, name));
    const key = names.join();
    const line = this.#lines.get(key) ?? {
      ...{ names, members: new Set(), tail: Promise.resolve() },
      ...{ isBlocked: false, change: new AbortController() },
    };
    const [ahead, done] = [line.tail, deferred()];
    line.tail = ahead.then(() => done.promise);
    line.members.add(waiting);
    this.#lines.set(key, line);
    try {
      if (line.isBlocked) waiting.onWait();
      await untilAborted(ahead, waiting.signal);
      for (;;) {
        await this.#releasing.get(key);
        line.change = new AbortController();
        const lease = await this.#try(key, names, [...limits.values()]);
        line.isBlocked = !lease;
        if (lease) return lease;
        for (const member of line.members) member.onWait();
        // Nothing announces the end of a lease that has expired.
        const wake = anySignal(line.change.signal, waiting.signal);
        await pause(this.#pulse.timing.beatMs / 2, wake.signal).finally(wake.dispose);
        waiting.signal?.throwIfAborted();
      }
    } finally {
      line.members.delete(waiting);
      if (line.members.size === 0) this.#lines.delete(key);
      done.resolve();
    }
  }

  async #try(key: string, names: string[], limits: number[]): Promise<Lease | undefined> {
    const [id, askedAt] = [platform.randomHex(12), performance.now()];
    const { timing, isRecovering } = this.#pulse;
    // In an outage no one could renew, and a call that has only a place runs on.
    const [row] = await this.#pulse.query<{ taken: boolean }>(
      "select toolclad.take_lease($1, $2, $3, $4, $5) as taken",
      [names, limits, id, timing.leaseMs / 1000, isRecovering],
    ).catch((thrown) => {
      // Only the answer may have been lost.
      if (thrown instanceof DatabaseAway) this.#release(key, id);
      throw thrown;
    });
    if (!row!.taken) return undefined;
    const held = { lost: new AbortController() };
    this.#held.set(id, held);
    this.#trust(held, askedAt);
    return { lost: held.lost.signal, release: () => this.#release(key, id) };
  }

  /** It is given up at half of its time, which leaves the other half for the tool to stop. */
  #trust(held: Held, askedAt: number): void {
    clearTimeout(held.timer);
    const leftMs = askedAt + this.#pulse.timing.leaseMs / 2 - performance.now();
    const lose = (): void => held.lost.abort(new Cancellation(LOST));
    if (leftMs <= 0) lose();
    else held.timer = setTimeout(lose, leftMs);
  }

  /** A row that is still there has not been given to another, even if its time has passed. */
  async #renew(line: Queries): Promise<void> {
    const [ids, askedAt] = [[...this.#held.keys()], performance.now()];
    if (ids.length === 0) return;
    const rows = await line.query<{ id: string }>(
      `update toolclad.leases set expires_at = clock_timestamp() + make_interval(secs => $2)
       where id = any ($1) returning id`,
      [ids, this.#pulse.timing.leaseMs / 1000],
    );
    const renewed = new Set(rows.map(({ id }) => id));
    for (const id of ids) {
      const held = this.#held.get(id);
      if (held) this.#trust(held, renewed.has(id) ? askedAt : -Infinity);
    }
  }

  #release(key: string, id: string): Promise<void> {
    clearTimeout(this.#held.get(id)?.timer);
    this.#held.delete(id);
    const released = this.#outbox.send(`lease ${id}`, () =>
      this.#pulse.query(
        `with freed as (delete from toolclad.leases where id = $1 returning name)
         select pg_notify($2, name), ${UNHURRIED} from freed`,
        [id, CHANNEL],
      )).then(() => void (this.#releasing.get(key) === released && this.#releasing.delete(key)));
    this.#releasing.set(key, released);
    return released;
  }
}
