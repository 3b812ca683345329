import { deferred, onAbort } from "../../core/async.ts";

/** Admits work by the memory that it is expected to take, in the order in which it came. Owners take turns. */
export class MemoryPool {
  #free: number;
  /** Each owner's waiting work. An owner goes to the back once some of it is admitted. */
  readonly #waiting = new Map<string, Set<{ bytes: number; admit(): void }>>();

  constructor(bytes: number) {
    this.#free = bytes;
  }

  /** `bytes` must be no more than the pool has. Rejects if the signal fires while it waits. */
  async use<T>(
    bytes: number,
    work: () => Promise<T>,
    signal?: AbortSignal,
    owner = "",
  ): Promise<T> {
    const admitted = deferred();
    const waiter = { bytes, admit: admitted.resolve };
    const own = this.#waiting.get(owner) ?? new Set();
    this.#waiting.set(owner, own.add(waiter));
    const forget = onAbort(signal, () => {
      if (own.delete(waiter)) admitted.reject(signal!.reason);
      this.#admit();
    });
    this.#admit();
    await admitted.promise.finally(forget);
    try {
      return await work();
    } finally {
      this.#free += bytes;
      this.#admit();
    }
  }

  #admit(): void {
    for (const [owner, own] of this.#waiting) {
      const [waiter] = own;
      if (waiter && waiter.bytes > this.#free) return;
      this.#waiting.delete(owner);
      if (!waiter) continue;
      this.#free -= waiter.bytes;
      own.delete(waiter);
      if (own.size > 0) this.#waiting.set(owner, own);
      waiter.admit();
    }
  }
}
