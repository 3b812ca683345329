import { platform } from "../platform/mod.ts";
import type { Bounds } from "./state.ts";

/** A name that cannot be guessed. */
export function newHandle(): string {
  return platform.randomHex(16);
}

export interface StoreBounds<T> extends Bounds {
  onEvict?(value: T): void;
}

interface Entry<T> {
  readonly owner: string;
  readonly value: T;
  readonly bytes: number;
  expires: number;
}

/** Values that each belong to one caller and expire, within a fixed amount of memory. */
export class HandleStore<T> {
  /** Least recently used first. */
  readonly #entries = new Map<string, Entry<T>>();
  readonly #bounds: StoreBounds<T>;
  readonly #now: () => number;
  #bytes = 0;

  constructor(bounds: StoreBounds<T>, now: () => number = () => performance.now()) {
    this.#bounds = bounds;
    this.#now = now;
  }

  /** Stores a value, which is kept even if it alone is past the bound on bytes. */
  put(owner: string, value: T, bytes = 0, handle: string = newHandle()): string {
    this.#expire();
    this.delete(handle);
    const { count, bytes: mostBytes = Infinity, lifetimeMs } = this.#bounds;
    while (this.#entries.size >= count) this.#evictFromHeaviest(() => 1);
    while (this.#entries.size > 0 && this.#bytes + bytes > mostBytes) {
      this.#evictFromHeaviest((entry) => entry.bytes);
    }
    this.#entries.set(handle, { owner, value, bytes, expires: this.#now() + lifetimeMs });
    this.#bytes += bytes;
    return handle;
  }

  /** Another caller's handle looks the same as one that never was. */
  get(owner: string, handle: string): T | undefined {
    this.#expire();
    const entry = this.#entries.get(handle);
    if (entry?.owner !== owner) return undefined;
    if (this.#bounds.fromWrite) return entry.value;
    entry.expires = this.#now() + this.#bounds.lifetimeMs;
    this.#entries.delete(handle);
    this.#entries.set(handle, entry);
    return entry.value;
  }

  delete(handle: string): void {
    this.#bytes -= this.#entries.get(handle)?.bytes ?? 0;
    this.#entries.delete(handle);
  }

  /** One caller's, or everyone's. The first is the next to expire. */
  values(owner?: string): T[] {
    this.#expire();
    return [...this.#entries.values()]
      .filter((entry) => owner === undefined || entry.owner === owner).map(({ value }) => value);
  }

  #evict(handle: string, { value }: Entry<T>): void {
    this.delete(handle);
    this.#bounds.onEvict?.(value);
  }

  #expire(): void {
    const now = this.#now();
    for (const [handle, entry] of this.#entries) {
      if (entry.expires > now) return;
      this.#evict(handle, entry);
    }
  }

  /** The caller who holds the most gives way, so that a busy one cannot flush the others out. */
  #evictFromHeaviest(weigh: (entry: Entry<T>) => number): void {
    const weights = new Map<string, number>();
    for (const entry of this.#entries.values()) {
      weights.set(entry.owner, (weights.get(entry.owner) ?? 0) + weigh(entry));
    }
    const most = Math.max(...weights.values());
    for (const [handle, entry] of this.#entries) {
      if (weights.get(entry.owner) === most) return this.#evict(handle, entry);
    }
  }
}
