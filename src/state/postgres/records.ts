import { blocksOf, type ByteSource } from "../../output/encoded.ts";
import type { Blobs, Bounds, Records } from "../state.ts";
import type { Database, Queries } from "./database.ts";
import { digestOf } from "./names.ts";
import type { Outbox } from "./outbox.ts";
import { type Pulse, UNHURRIED } from "./pulse.ts";

const BLOCKS_AT_ONCE = 8;
const LARGE_BYTES = 1024 * 1024;
/** Each keeps a connection for long, and locks and limits need the rest of the pool. */
const LARGE_WRITES_AT_ONCE = 3;

const THE_RECORD = "kind = $1 and key = $2";
const EXPIRY = "clock_timestamp() + make_interval(secs => $3)";
const WRITE = `insert into toolclad.records as old (kind, key, expires_at, owner, value, bytes)
  values ($1, $2, ${EXPIRY}, $4, $5, $6)
  on conflict (kind, key) do update
  set value = excluded.value, bytes = excluded.bytes, expires_at = excluded.expires_at`;

/** Each owner's newest is kept before anyone's second, and so on. The very newest always is. */
const EVICT = `delete from toolclad.records where kind = $1 and key in (
  select key from (
    select key,
      row_number() over (order by expires_at desc) as age,
      row_number() over (order by place, expires_at desc) as count,
      sum(bytes) over (order by held, expires_at desc) as total
    from (
      select key, bytes, expires_at, row_number() over own as place, sum(bytes) over own as held
      from toolclad.records where kind = $1
      window own as (partition by owner order by expires_at desc)
    ) as by_owner
  ) as ranked where age > 1 and (count > $2 or total > $3))`;

export interface Connections {
  readonly database: Database;
  readonly pulse: Pulse;
  readonly outbox: Outbox;
}

export class PostgresRecords<T> implements Records<T>, Blobs<T> {
  readonly #kind: string;
  readonly #bounds: Bounds;
  readonly #via: Connections;
  /** The last in each line of large writes. */
  readonly #lanes: Promise<unknown>[] = Array(LARGE_WRITES_AT_ONCE).fill(Promise.resolve());
  #hasGrown = false;

  constructor(kind: string, bounds: Bounds, via: Connections) {
    this.#kind = kind;
    this.#bounds = bounds;
    this.#via = via;
  }

  put(owner: string, key: string, value: T): Promise<void> {
    const text = JSON.stringify(value);
    return this.#send(owner, key, text, () => this.#write(this.#via.pulse, owner, key, text));
  }

  putWith(owner: string, key: string, value: T, bytes: ByteSource): Promise<void> {
    const [text, id] = [JSON.stringify(value), this.#id(owner, key)];
    const write = (): Promise<void> =>
      this.#via.database.transaction(async (tx) => {
        await this.#write(tx, owner, key, text, bytes.length);
        let position = 0;
        for (const block of blocksOf(bytes)) {
          await tx.query(
            "insert into toolclad.blocks values ($1, $2, $3, $4) on conflict do nothing",
            [...id, position++, block],
          );
        }
      });
    const isLarge = bytes.length > LARGE_BYTES;
    return this.#send(owner, key, text, isLarge ? () => this.#inLane(write) : write);
  }

  delete(owner: string, key: string): Promise<void> {
    const sql = `delete from toolclad.records where ${THE_RECORD}`;
    const remove = (): Promise<unknown> => this.#via.pulse.query(sql, this.#id(owner, key));
    return this.#send(owner, key, undefined, remove);
  }

  async get(owner: string, key: string): Promise<T | undefined> {
    const { outbox, pulse: { query } } = this.#via;
    const id = this.#id(owner, key);
    const unsent = outbox.unsent(id.join());
    if (unsent) return unsent.text && JSON.parse(unsent.text);
    const living = `${THE_RECORD} and expires_at > now()`;
    const [row] =
      await (this.#bounds.fromWrite
        ? query<{ value: string }>(`select value from toolclad.records where ${living}`, id)
        : query<{ value: string }>(
          `update toolclad.records set expires_at = ${EXPIRY} where ${living}
         returning value, ${UNHURRIED}`,
          [...id, this.#bounds.lifetimeMs / 1000],
        ));
    return row && JSON.parse(row.value);
  }

  async *read(owner: string, key: string): AsyncIterable<Uint8Array> {
    for (let from = 0;; from += BLOCKS_AT_ONCE) {
      const rows = await this.#via.pulse.query<{ data: Uint8Array }>(
        `select data from toolclad.blocks where ${THE_RECORD} and position >= $3
         order by position limit ${BLOCKS_AT_ONCE}`,
        [...this.#id(owner, key), from],
      );
      for (const { data } of rows) yield data;
      if (rows.length < BLOCKS_AT_ONCE) return;
    }
  }

  async swap(owner: string, key: string, from: T | undefined, to: T | undefined): Promise<boolean> {
    const { pulse } = this.#via;
    const [before, after] = [JSON.stringify(from), JSON.stringify(to)];
    if (from === undefined) {
      if (to === undefined) return await this.get(owner, key) === undefined;
      return await this.#write(pulse, owner, key, after, 0, "where old.expires_at <= now()");
    }
    const unchanged = `${THE_RECORD} and expires_at > now() and value =`;
    const id = this.#id(owner, key);
    const rows =
      await (to === undefined
        ? pulse.query(`delete from toolclad.records where ${unchanged} $3 returning 1`, [
          ...id,
          before,
        ])
        : pulse.query(
          `update toolclad.records set expires_at = ${EXPIRY}, value = $5, bytes = length($5)
         where ${unchanged} $4 returning 1`,
          [...id, this.#bounds.lifetimeMs / 1000, before, after],
        ));
    return rows.length > 0;
  }

  async list(owner: string, most: number): Promise<T[]> {
    const rows = await this.#via.pulse.query<{ value: string }>(
      `select value from toolclad.records where kind = $1 and owner = $2 and expires_at > now()
       order by expires_at desc limit $3`,
      [this.#kind, digestOf(owner), most],
    );
    return rows.reverse().map(({ value }) => JSON.parse(value));
  }

  /** The replicas together may keep what each would keep in memory. */
  async evict(replicas: number): Promise<void> {
    if (!this.#hasGrown) return;
    this.#hasGrown = false;
    const { count, bytes } = this.#bounds;
    const most = [count * replicas, bytes === undefined ? null : bytes * replicas];
    await this.#via.pulse.query(EVICT, [this.#kind, ...most]);
  }

  #id(owner: string, key: string): [string, string] {
    return [this.#kind, digestOf(owner, key)];
  }

  #inLane(write: () => Promise<void>): Promise<void> {
    const { pulse } = this.#via;
    const written = this.#lanes.shift()!
      .then(() => pulse.fault ? Promise.reject(pulse.fault) : write());
    this.#lanes.push(written.catch(() => {}));
    return written;
  }

  #send(
    owner: string,
    key: string,
    text: string | undefined,
    work: () => Promise<unknown>,
  ): Promise<void> {
    return this.#via.outbox.send(this.#id(owner, key).join(), work, text);
  }

  async #write(
    db: Queries,
    owner: string,
    key: string,
    text: string,
    moreBytes = 0,
    condition = "",
  ): Promise<boolean> {
    const rows = await db.query(`${WRITE} ${condition} returning 1`, [
      ...this.#id(owner, key),
      this.#bounds.lifetimeMs / 1000,
      digestOf(owner),
      text,
      text.length + moreBytes,
    ]);
    this.#hasGrown = true;
    return rows.length > 0;
  }
}
