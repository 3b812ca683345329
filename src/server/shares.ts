/** A caller may hold this many times what is still free: four fifths of all, if it is alone. */
const GREED = 4;

/** Something scarce that cannot be taken back, shared so that some is always left for the next. */
export class Shares {
  readonly #held = new Map<string, number>();
  #free: number;

  constructor(capacity: number) {
    this.#free = capacity;
  }

  /** False if the caller already has its share. */
  take(caller: string, amount: number): boolean {
    const held = (this.#held.get(caller) ?? 0) + amount;
    if (held > GREED * (this.#free - amount)) return false;
    this.#held.set(caller, held);
    this.#free -= amount;
    return true;
  }

  give(caller: string, amount: number): void {
    const held = (this.#held.get(caller) ?? 0) - amount;
    if (held > 0) this.#held.set(caller, held);
    else this.#held.delete(caller);
    this.#free += amount;
  }
}
