import { HandleStore } from "../handles.ts";
import type { Bounds, Records } from "../state.ts";

const handleOf = (owner: string, key: string): string => JSON.stringify([owner, key]);

/** They are kept as text, so that what comes back is just what a database would give. */
export class MemoryRecords<T> implements Records<T> {
  readonly #texts: HandleStore<string>;

  constructor(bounds: Bounds) {
    this.#texts = new HandleStore(bounds);
  }

  put(owner: string, key: string, value: T | undefined): Promise<void> {
    const text = JSON.stringify(value);
    if (value === undefined) this.#texts.delete(handleOf(owner, key));
    else this.#texts.put(owner, text, text.length, handleOf(owner, key));
    return Promise.resolve();
  }

  delete(owner: string, key: string): Promise<void> {
    return this.put(owner, key, undefined);
  }

  get(owner: string, key: string): Promise<T | undefined> {
    const text = this.#texts.get(owner, handleOf(owner, key));
    return Promise.resolve(text && JSON.parse(text));
  }

  async swap(owner: string, key: string, from: T | undefined, to: T | undefined): Promise<boolean> {
    if (this.#texts.get(owner, handleOf(owner, key)) !== JSON.stringify(from)) return false;
    await this.put(owner, key, to);
    return true;
  }

  list(owner: string, most: number): Promise<T[]> {
    return Promise.resolve(this.#texts.values(owner).slice(-most).map((text) => JSON.parse(text)));
  }
}
