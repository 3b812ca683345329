/**
 * Where requests wait. A request is changed only by the replica whose call it holds up, so of two
 * who race to answer, the second sees the first's answer. The others read a copy.
 */
import { type Deferred, deferred } from "../../core/async.ts";
import { LONGEST_LIFETIME_MS } from "../../project/config/approvals.ts";
import type { Fleet, Records, State } from "../../state/state.ts";
import type { TeamRequest } from "./request.ts";

/** A day longer than any request lasts. */
const KEPT = { lifetimeMs: LONGEST_LIFETIME_MS + 24 * 60 * 60_000, fromWrite: true };
const MOST_WAITING = 100_000;
/** A settled request is kept so that a late approver learns what became of it. */
const MOST_SETTLED = { count: 1000, bytes: 16 * 1024 * 1024 };
const MOST_LISTED = 20;
/** Requests belong to no one caller. */
const TEAM = "";

interface Copy {
  readonly replica: string;
  readonly request: TeamRequest;
}

const byTime = (time: "requested_at" | "ended_at") => (a: TeamRequest, b: TeamRequest): number =>
  (a[time] ?? a.requested_at).localeCompare(b[time] ?? b.requested_at);

export class RequestStore {
  readonly #waiting = new Map<string, { request: TeamRequest; end: Deferred<TeamRequest> }>();
  readonly #copies: Records<Copy>;
  readonly #settled: Records<TeamRequest>;
  readonly #fleet: Fleet | undefined;

  constructor(state: State) {
    this.#copies = state.records("waiting_request", { ...KEPT, count: MOST_WAITING });
    this.#settled = state.records("settled_request", { ...KEPT, ...MOST_SETTLED });
    this.#fleet = state.fleet;
  }

  /** Once the request is stored, gives the promise of its end. */
  async add(request: TeamRequest): Promise<{ settled: Promise<TeamRequest> }> {
    const end = deferred<TeamRequest>();
    this.#waiting.set(request.id, { request, end });
    await this.#publish(request);
    return { settled: end.promise };
  }

  async get(id: string): Promise<TeamRequest | undefined> {
    const own = this.#waiting.get(id)?.request;
    if (own) return own;
    // In this order, since a copy goes only once the settled request is there.
    const copy = await this.#copies.get(TEAM, id);
    return await this.#settled.get(TEAM, id) ?? (copy && (await this.#asTheyAre([copy]))[0]);
  }

  /** Those that wait, oldest first, and the last few to be settled, oldest first. */
  async list(): Promise<{ waiting: TeamRequest[]; settled: TeamRequest[] }> {
    const copies = await this.#asTheyAre(await this.#copies.list(TEAM, MOST_WAITING));
    const settled = await this.#settled.list(TEAM, MOST_LISTED);
    const own = [...this.#waiting.values()].map(({ request }) => request);
    const all = [...new Map([...copies, ...own, ...settled].map((one) => [one.id, one])).values()];
    return {
      waiting: all.filter(({ state }) => state === "pending").sort(byTime("requested_at")),
      settled: all.filter(({ state }) => state !== "pending").sort(byTime("ended_at"))
        .slice(-MOST_LISTED),
    };
  }

  /** The other replica that a request waits in, if it does. */
  async holderOf(id: string): Promise<string | undefined> {
    const copy = this.#waiting.has(id) ? undefined : await this.#copies.get(TEAM, id);
    return copy?.replica === this.#fleet?.id ? undefined : copy?.replica;
  }

  /** Changes a request in one step, if it waits here. */
  async update(
    id: string,
    change: (request: TeamRequest) => TeamRequest,
  ): Promise<TeamRequest | undefined> {
    const entry = this.#waiting.get(id);
    if (!entry) return undefined;
    const request = entry.request = change(entry.request);
    if (request.state === "pending") await this.#publish(request);
    else {
      this.#waiting.delete(id);
      entry.end.resolve(request);
      await this.#settled.put(TEAM, id, request);
      await this.#copies.delete(TEAM, id);
    }
    return request;
  }

  #publish(request: TeamRequest): Promise<void> | undefined {
    return this.#fleet && this.#copies.put(TEAM, request.id, { replica: this.#fleet.id, request });
  }

  /** A call ends with its replica, and so does its request. */
  async #asTheyAre(copies: readonly Copy[]): Promise<TeamRequest[]> {
    if (copies.length === 0) return [];
    const alive = [this.#fleet!.id, ...await this.#fleet!.others()];
    return copies.map(({ replica, request }) =>
      alive.includes(replica) ? request : { ...request, state: "cancelled" }
    );
  }
}
