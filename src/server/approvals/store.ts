import { type Deferred, deferred } from "../../core/async.ts";
import type { TeamRequest } from "./request.ts";

/** Where requests wait. Nothing outside the server can write to it. */
export interface RequestStore {
  /** Once the request is stored, gives the promise of its end. */
  add(request: TeamRequest): Promise<{ settled: Promise<TeamRequest> }>;
  get(id: string): Promise<TeamRequest | undefined>;
  /** Those that wait, oldest first, and those that were settled lately, oldest first. */
  list(): Promise<TeamRequest[]>;
  /** Changes a request in one step, so that of two who race, the second sees the first's answer. */
  update(
    id: string,
    change: (request: TeamRequest) => TeamRequest,
  ): Promise<TeamRequest | undefined>;
}

/** A settled request is kept so that a late approver learns what became of it. */
const MOST_SETTLED = { count: 1000, characters: 16 * 1024 * 1024 };

export class MemoryStore implements RequestStore {
  readonly #waiting = new Map<string, { request: TeamRequest; end: Deferred<TeamRequest> }>();
  readonly #settled = new Map<string, { request: TeamRequest; size: number }>();
  #size = 0;

  add(request: TeamRequest): Promise<{ settled: Promise<TeamRequest> }> {
    const end = deferred<TeamRequest>();
    this.#waiting.set(request.id, { request, end });
    return Promise.resolve({ settled: end.promise });
  }

  get(id: string): Promise<TeamRequest | undefined> {
    return Promise.resolve((this.#waiting.get(id) ?? this.#settled.get(id))?.request);
  }

  list(): Promise<TeamRequest[]> {
    const entries = [...this.#waiting.values(), ...this.#settled.values()];
    return Promise.resolve(entries.map(({ request }) => request));
  }

  update(
    id: string,
    change: (request: TeamRequest) => TeamRequest,
  ): Promise<TeamRequest | undefined> {
    const entry = this.#waiting.get(id);
    if (!entry) return this.get(id);
    const request = entry.request = change(entry.request);
    if (request.state !== "pending") {
      this.#waiting.delete(id);
      this.#keep(request);
      entry.end.resolve(request);
    }
    return Promise.resolve(request);
  }

  #keep(request: TeamRequest): void {
    const size = JSON.stringify(request).length;
    this.#size += size;
    for (const [id, oldest] of this.#settled) {
      if (this.#settled.size < MOST_SETTLED.count && this.#size <= MOST_SETTLED.characters) break;
      this.#settled.delete(id);
      this.#size -= oldest.size;
    }
    this.#settled.set(request.id, { request, size });
  }
}
