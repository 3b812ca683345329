/**
 * Messages between replicas. Each is a row, announced with NOTIFY and taken at most once. They are
 * sealed for their recipient, since a call for another replica's terminal may hold a password.
 */
import { seal, unseal } from "../seal.ts";
import type { Queries } from "./database.ts";
import type { Presence } from "./presence.ts";
import { type Pulse, UNHURRIED } from "./pulse.ts";

export interface Address {
  readonly id: string;
  readonly publicKey: string;
}

const channelOf = (id: string): string => `toolclad_to_${id}`;

export class Mailbox<Message> {
  readonly #pulse: Pulse;
  readonly #presence: Presence;
  readonly #onMessage: (message: Message, from: Address) => void;
  #collecting: Promise<unknown> = Promise.resolve();
  #isDue = false;

  constructor(
    pulse: Pulse,
    presence: Presence,
    onMessage: (message: Message, from: Address) => void,
  ) {
    this.#pulse = pulse;
    this.#presence = presence;
    this.#onMessage = onMessage;
    pulse.listen(channelOf(presence.id), (_, line) => {
      if (!this.#isDue) this.collect(line).catch(() => {});
    });
  }

  /** Gives the message as sealed. Its number would not identify it, since a crash resets those. */
  async send(to: Address, message: Message): Promise<Uint8Array> {
    const { id, publicKey } = this.#presence;
    const body = await seal(await this.#presence.keyWith(to.publicKey), { from: id, message });
    await this.#pulse.query(
      `insert into toolclad.messages (recipient, sender_key, body) values ($1, $2, $3)
       returning pg_notify($4, ''), ${UNHURRIED}`,
      [to.id, publicKey, body, channelOf(to.id)],
    );
    return body;
  }

  /** Whether the message could be taken back before it was delivered. */
  async recall(to: Address, body: Uint8Array): Promise<boolean> {
    const sql = "delete from toolclad.messages where recipient = $1 and body = $2 returning 1";
    return (await this.#pulse.query(sql, [to.id, body])).length > 0;
  }

  /** Hands over what has come, in the order that it was sent. */
  collect(db: Queries): Promise<void> {
    this.#isDue = true;
    const collected = this.#collecting.then(() => this.#take(db));
    this.#collecting = collected.catch(() => {});
    return collected;
  }

  async #take(db: Queries): Promise<void> {
    this.#isDue = false;
    // The sender of a message that has lain this long may have given up on it.
    const rows = await db.query<{ sender_key: string; body: Uint8Array }>(
      `with taken as (delete from toolclad.messages where recipient = $1 returning *)
       select sender_key, body from taken
       where sent_at > now() - make_interval(secs => $2) order by id`,
      [this.#presence.id, this.#pulse.timing.leaseMs / 1000],
    );
    for (const { sender_key: publicKey, body } of rows) {
      const opened = await this.#presence.keyWith(publicKey)
        .then((key) => unseal<{ from: string; message: Message }>(key, body)).catch(() => {});
      if (opened) this.#onMessage(opened.message, { id: opened.from, publicKey });
    }
  }
}
