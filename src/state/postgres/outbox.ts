/** Writes that must not be lost to an outage, since the work that they tell of has been done. */
import { DatabaseAway } from "./driver.ts";
import type { Pulse } from "./pulse.ts";

const MOST_WRITES = 4096;
const GIVE_UP_MS = 60 * 60_000;

interface Write {
  readonly work: () => Promise<unknown>;
  readonly until: number;
  /** What a reader in this process sees until it has been written. */
  readonly text: string | undefined;
}

export class Outbox {
  /** Only the latest for each key, oldest first. */
  readonly #unsent = new Map<string, Write>();
  readonly #sending = new Map<string, Promise<void>>();
  readonly #pulse: Pulse;
  #flushing: Promise<void> | undefined;

  constructor(pulse: Pulse) {
    this.#pulse = pulse;
    pulse.onBeat(() => {
      this.#flushing ??= this.flush().finally(() => this.#flushing = undefined);
    });
  }

  unsent(key: string): Pick<Write, "text"> | undefined {
    return this.#unsent.get(key);
  }

  /** Settles after one try. The work must be safe to repeat. */
  send(key: string, work: Write["work"], text?: string): Promise<void> {
    this.#unsent.delete(key);
    this.#unsent.set(key, { work, text, until: performance.now() + GIVE_UP_MS });
    if (this.#unsent.size > MOST_WRITES) this.#unsent.delete(this.#unsent.keys().next().value!);
    return this.#inTurn(key);
  }

  async flush(): Promise<void> {
    for (const key of [...this.#unsent.keys()]) await this.#inTurn(key);
  }

  /** Writes to one key never overtake each other. */
  #inTurn(key: string): Promise<void> {
    const sending = (this.#sending.get(key) ?? Promise.resolve()).then(async () => {
      await this.#try(key);
      if (this.#sending.get(key) === sending) this.#sending.delete(key);
    });
    this.#sending.set(key, sending);
    return sending;
  }

  async #try(key: string): Promise<void> {
    const write = this.#unsent.get(key);
    if (!write || this.#pulse.fault) return;
    const again = performance.now() < write.until && await write.work().then(
      () => false,
      (thrown) => thrown instanceof DatabaseAway || this.#pulse.fault !== undefined,
    );
    if (!again && this.#unsent.get(key) === write) this.#unsent.delete(key);
  }
}
