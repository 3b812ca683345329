/** Which replicas are alive, and the keys that messages to them are sealed with. */
import { fromBase64, toBase64 } from "../../core/encoding.ts";
import { platform } from "../../platform/mod.ts";
import { keyFrom } from "../seal.ts";
import type { Queries } from "./database.ts";
import { type Pulse, UNHURRIED } from "./pulse.ts";

const CURVE = { name: "ECDH", namedCurve: "P-256" };
const CHANNEL = "toolclad_replicas";
const MOST_KEYS = 1000;

export class Presence {
  readonly id: string = platform.randomHex(8);
  readonly publicKey: string;
  /** The public keys of the others that are alive, as last seen. */
  others: ReadonlyMap<string, string> = new Map();
  readonly #privateKey: CryptoKey;
  readonly #keys = new Map<string, Promise<CryptoKey>>();
  readonly #pulse: Pulse;

  /** The private key never leaves this process. */
  static async create(pulse: Pulse): Promise<Presence> {
    const pair = await crypto.subtle.generateKey(CURVE, false, ["deriveBits"]) as CryptoKeyPair;
    const raw = new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey));
    return new Presence(pulse, pair.privateKey, toBase64(raw));
  }

  private constructor(pulse: Pulse, privateKey: CryptoKey, publicKey: string) {
    this.#pulse = pulse;
    this.#privateKey = privateKey;
    this.publicKey = publicKey;
    pulse.listen(CHANNEL, () => pulse.hurry());
    pulse.onBeat(async (line) => {
      await line.query(
        `insert into toolclad.replicas values ($1, $2, clock_timestamp())
         on conflict (id) do update set seen_at = excluded.seen_at returning ${UNHURRIED}`,
        [this.id, publicKey],
      );
      await this.look(line);
    });
  }

  async look(db: Queries = this.#pulse): Promise<ReadonlyMap<string, string>> {
    const spared = this.#pulse.isRecovering ? [...this.others.keys()] : [];
    const rows = await db.query<{ id: string; public_key: string }>(
      `select id, public_key from toolclad.replicas
       where id <> $1 and (seen_at > now() - make_interval(secs => $2) or id = any ($3))`,
      [this.id, this.#pulse.timing.leaseMs / 1000, spared],
    );
    return this.others = new Map(rows.map(({ id, public_key }) => [id, public_key]));
  }

  /** The key that this replica and the one with that public key both arrive at. */
  keyWith(publicKey: string): Promise<CryptoKey> {
    if (this.#keys.size >= MOST_KEYS) this.#keys.clear();
    if (!this.#keys.has(publicKey)) this.#keys.set(publicKey, this.#derive(publicKey));
    return this.#keys.get(publicKey)!;
  }

  /** Tells the others, so that they need not wait for it to be missed. */
  async leave(): Promise<void> {
    await this.#pulse.query(
      "with gone as (delete from toolclad.replicas where id = $1) select pg_notify($2, '')",
      [this.id, CHANNEL],
    ).catch(() => {});
  }

  async #derive(publicKey: string): Promise<CryptoKey> {
    const theirs = await crypto.subtle.importKey("raw", fromBase64(publicKey), CURVE, true, []);
    return keyFrom(
      await crypto.subtle.deriveBits({ name: "ECDH", public: theirs }, this.#privateKey, 256),
    );
  }
}
