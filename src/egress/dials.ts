/**
 * The relay accepts a connection before it knows whether the destination will, so to the tool every
 * port seems open. This keeps account of those that were not.
 */
import { deferred } from "../core/async.ts";

/** How long a report waits for destinations that have not answered yet. */
const PATIENCE_MS = 3000;

export class Dials {
  readonly #pending = new Set<{ readonly destination: string }>();
  readonly #failed = new Set<string>();
  #begun = 0;
  #changed = deferred();

  /** Notes an attempt. The function takes its result. */
  begin(destination: string): (connected: boolean) => void {
    const dial = { destination };
    this.#pending.add(dial);
    this.#begun++;
    return (connected) => {
      if (this.#pending.delete(dial) && !connected) this.#failed.add(destination);
      this.#changed.resolve();
    };
  }

  /** The destinations that have failed since the last call, once `accepted` attempts are over. */
  async takeFailed(accepted: number): Promise<string[]> {
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      this.#changed.resolve();
    }, PATIENCE_MS);
    while (!isLate && (this.#begun < accepted || this.#pending.size > 0)) {
      await (this.#changed = deferred()).promise;
    }
    clearTimeout(timer);
    this.#begun = Math.max(this.#begun, accepted);
    const silent = Array.from(this.#pending, ({ destination }) => destination);
    const failed = [...new Set([...this.#failed, ...silent])];
    this.#pending.clear();
    this.#failed.clear();
    return failed;
  }
}
