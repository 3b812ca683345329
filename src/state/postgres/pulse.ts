/** The one connection that listens. A regular beat on it shows whether the database is there. */
import { deferred } from "../../core/async.ts";
import { ToolCladError } from "../../core/errors.ts";
import type { Database, Listener, OnNotice, Queries } from "./database.ts";
import { DatabaseAway } from "./driver.ts";

export interface Timing {
  readonly beatMs: number;
  /** How long a lock, or a replica's place among the living, outlasts its last beat. */
  readonly leaseMs: number;
}

export const TIMING: Timing = { beatMs: 2000, leaseMs: 20_000 };

/** After an outage, the others are given this many beats to be heard from again. */
const BEATS_OF_GRACE = 3;

/** Keeps a statement that may be lost in a crash from waiting for the disk. */
export const UNHURRIED = "set_config('synchronous_commit', 'off', true)";

export class Pulse {
  readonly timing: Timing;
  /** Told when the database goes away, and with nothing when it is back. */
  onChange: (fault: ToolCladError | undefined) => void = () => {};
  #fault: ToolCladError | undefined = new DatabaseAway("it has not been reached yet");
  readonly #database: Database;
  readonly #channels = new Map<string, OnNotice>();
  readonly #duties: ((line: Queries) => void | Promise<void>)[] = [];
  #listener: Listener | undefined;
  #wake = deferred();
  #beating: Promise<void> | undefined;
  #graceEnds = 0;
  #stopped = false;

  constructor(database: Database, timing: Timing) {
    this.#database = database;
    this.timing = timing;
  }

  get fault(): ToolCladError | undefined {
    return this.#fault;
  }

  /** Whether the database is just back, so that what others owe it may yet come. */
  get isRecovering(): boolean {
    return performance.now() < this.#graceEnds;
  }

  /**
   * Through the pool. While the database is known to be away, it fails at once and sends nothing.
   * Only a `DatabaseAway` leaves open whether the statement took effect.
   */
  readonly query: Queries["query"] = <Row>(sql: string, values?: readonly unknown[]) =>
    this.#fault
      ? Promise.reject(new ToolCladError(this.#fault.code, this.#fault.message))
      : this.#database.query<Row>(sql, values);

  /** Both of these are called before `start`. A notice can be missed, so beats look too. */
  listen(channel: string, onNotice: OnNotice): void {
    this.#channels.set(channel, onNotice);
  }

  /** `line` is the listening connection, which no other work can hold up. */
  onBeat(duty: (line: Queries) => void | Promise<void>): void {
    this.#duties.push(duty);
  }

  /** Settles after the first beat, whether or not that reached the database. */
  async start(): Promise<void> {
    await this.#beat();
    this.#beating = this.#keepBeating();
  }

  hurry(): void {
    this.#wake.resolve();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.hurry();
    await this.#beating;
    this.#listener?.close();
  }

  async #keepBeating(): Promise<void> {
    for (;;) {
      const timer = setTimeout(() => this.hurry(), this.timing.beatMs / (this.#fault ? 4 : 1));
      await this.#wake.promise;
      clearTimeout(timer);
      if (this.#stopped) return;
      this.#wake = deferred();
      await this.#beat();
    }
  }

  async #beat(): Promise<void> {
    const before = this.#fault;
    try {
      const line = this.#listener ??= await this.#database.listen(
        this.#channels,
        () => this.hurry(),
      );
      await line.query("select 1");
      const followsOutage = before !== undefined && this.#beating !== undefined;
      if (followsOutage) this.#graceEnds = performance.now() + BEATS_OF_GRACE * this.timing.beatMs;
      for (const duty of this.#duties) await duty(line);
      this.#fault = undefined;
      // For the duties that had to wait until now.
      if (before) this.hurry();
    } catch (thrown) {
      this.#fault = thrown instanceof ToolCladError ? thrown : new DatabaseAway(thrown);
      this.#listener?.close();
      this.#listener = undefined;
    }
    if (this.#fault?.message !== before?.message) this.onChange(this.#fault);
  }
}
