/** A caller may hold this many times what is still free: four fifths of all, if it is alone. */
const GREED = 4;

/** Changes a count, and forgets one that has come back to nothing. */
export function adjust(counts: Map<string, number>, name: string, change: number): void {
  const count = (counts.get(name) ?? 0) + change;
  if (count > 0) counts.set(name, count);
  else counts.delete(name);
}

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
    adjust(this.#held, caller, -amount);
    this.#free += amount;
  }
}
