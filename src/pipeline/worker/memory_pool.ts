import { deferred, onAbort } from "../../core/async.ts";

/** Admits work by the memory that it is expected to take, in the order in which it came. */
export class MemoryPool {
  #free: number;
  readonly #waiting = new Set<{ bytes: number; admit(): void }>();

  constructor(bytes: number) {
    this.#free = bytes;
  }

  /** `bytes` must be no more than the pool has. Rejects if the signal fires while it waits. */
  async use<T>(bytes: number, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const admitted = deferred();
    const waiter = { bytes, admit: admitted.resolve };
    this.#waiting.add(waiter);
    const forget = onAbort(signal, () => {
      if (this.#waiting.delete(waiter)) admitted.reject(signal!.reason);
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
    for (const waiter of this.#waiting) {
      if (waiter.bytes > this.#free) return;
      this.#free -= waiter.bytes;
      this.#waiting.delete(waiter);
      waiter.admit();
    }
  }
}
