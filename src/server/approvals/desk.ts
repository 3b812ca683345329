/** Where a server's calls wait for a person who is not at the client. */
import { onAbort } from "../../core/async.ts";
import type { DryRun } from "../../core/envelope.ts";
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { evidenceRoot } from "../../evidence/root.ts";
import { platform } from "../../platform/mod.ts";
import { noApproverGate } from "../../policy/approvals/named.ts";
import { LIFETIME_MS, queueGate } from "../../policy/approvals/queue.ts";
import { staleGrant } from "../../policy/approvals/state.ts";
import { type Gate, GateDecision } from "../../policy/gate.ts";
import { lapsing } from "../../policy/verdict.ts";
import { ageMs } from "../../project/config/evidence.ts";
import type { Config } from "../../project/config/keys.ts";
import type { State, Topic } from "../../state/state.ts";
import type { Job } from "../jobs/job.ts";
import type { Log } from "../log.ts";
import type { Settings } from "../settings.ts";
import { messageAbout } from "./message.ts";
import {
  type Answer,
  current,
  describeOutcome,
  namesOf,
  type Objection,
  objectionTo,
  type Person,
  roleOf,
  type TeamRequest,
  withAnswer,
} from "./request.ts";
import { RequestStore } from "./store.ts";
import { secretsOf, Webhook } from "./webhook.ts";

/** What this process holds for a request that waits. */
interface Held {
  readonly cleanUps: (() => void)[];
  /** Those who have answered, by name. */
  readonly people: Map<string, Person>;
}

type Verdict = Pick<Answer, "outcome" | "reason">;
type Counted = TeamRequest | Objection | undefined;

/** An answer on its way to the replica that has the request. */
interface Passed {
  readonly id: string;
  readonly person: Omit<Person, "withdrawn">;
  readonly verdict: Verdict;
}

const PASS_MS = 10_000;

export class Desk {
  /** Finds a caller by its token's digest, so that a withdrawal counts wherever it signed in. */
  callerOf: (tokenDigest: string) => Person | undefined = () => undefined;
  /** Whether anyone can prove who they are to this server. */
  readonly knowsPeople: boolean;
  readonly #store: RequestStore;
  readonly #others: Topic<Passed, Counted> | undefined;
  readonly #held = new Map<string, Held>();
  readonly #usesQueue: boolean;
  readonly #publicHost: string | undefined;
  readonly #webhook: Webhook;

  readonly #config: () => Config;
  readonly #log: Log;
  #listeningAt: string | undefined;

  constructor(
    { http, approvals }: Pick<Settings, "http" | "approvals">,
    config: () => Config,
    log: Log,
    state: State,
  ) {
    this.#store = new RequestStore(state);
    this.#others = state.fleet?.topic("answer", ({ id, person, verdict }: Passed) => {
      const known = person.tokenDigest === undefined ? person : this.callerOf(person.tokenDigest);
      if (known?.name === person.name) return this.#count(id, known, verdict);
      return { status: 403, message: "the replica that has this request does not know your token" };
    });
    this.knowsPeople = http !== undefined && !http.anyone;
    this.#usesQueue = approvals === "queue";
    this.#publicHost = http?.allowedHosts[0];
    this.#webhook = new Webhook(() => config().approvals, log);
    this.#config = config;
    this.#log = log;
  }

  /** Takes the server's MCP URL, and logs what would keep a request from being answered. */
  open(url: string | undefined): void {
    if (url !== undefined) {
      const { protocol, hostname, port } = new URL(url);
      // No browser can go to the address that stands for all of a machine's.
      const bound = ["0.0.0.0", "[::]"].includes(hostname) ? "localhost" : hostname;
      this.#listeningAt = `${protocol}//${this.#publicHost ?? bound}${port && `:${port}`}`;
    }
    const { approvals } = this.#config();
    const warn = (message: string): void => this.#log.warn("warning", { message });
    if (approvals?.approvers && !this.knowsPeople) {
      warn("[approvals] approvers can answer only with --http and a way to sign in");
    }
    if (this.#others && this.#usesQueue && !approvals?.approvers) {
      warn("--approvals queue is on each replica's own disk: set [approvals] approvers instead");
    }
    try {
      if (approvals?.webhook) secretsOf(approvals);
    } catch (thrown) {
      warn(`[approvals] webhook will not be told: ${(thrown as Error).message}`);
    }
  }

  /** Gives the webhook's last messages one try. */
  close(): Promise<void> {
    return this.#webhook.close();
  }

  /** Parks the call: for the approvers if any are named, and otherwise in the queue on disk. */
  async ask(job: Job, ...call: Parameters<Gate>): Promise<GateDecision> {
    const { approvals } = this.#config();
    const lifetimeMs = ageMs(approvals?.lifetime ?? "") ?? LIFETIME_MS;
    if (approvals?.approvers) {
      if (!this.knowsPeople) return noApproverGate(...call);
      return this.#askApprovers(job, call[2].preview(), lifetimeMs);
    }
    const decision = await this.#queue(job, lifetimeMs)(...call);
    if (!this.#config().approvals?.approvers) return decision;
    return GateDecision.deny("[approvals] approvers was set while the call waited: call again");
  }

  /** Those that wait, oldest first, and then the last few to be settled, oldest first. */
  async list(): Promise<TeamRequest[]> {
    const { waiting, settled } = await this.#store.list();
    return [...waiting.map((request) => current(request, this.#config())), ...settled];
  }

  async find(id: string): Promise<TeamRequest | undefined> {
    const request = await this.#store.get(id);
    return request && current(request, this.#config());
  }

  /** The request with this answer counted, or why it does not count. */
  async answer(id: string, person: Person, verdict: Verdict): Promise<Counted> {
    const holder = await this.#store.holderOf(id);
    if (holder === undefined) return this.#count(id, person, verdict);
    const { withdrawn: _, ...facts } = person;
    const heard = await this.#others!.ask(holder, { id, person: facts, verdict }, PASS_MS);
    if ("answer" in heard) return heard.answer ?? undefined;
    if (heard.silent === "gone") return this.#count(id, person, verdict);
    const why = "the replica that has this request did not answer: see whether it still waits";
    throw new ToolCladError("busy", why);
  }

  async #count(id: string, person: Person, { outcome, reason }: Verdict): Promise<Counted> {
    const config = this.#config();
    const { name: by, groups } = person;
    let counted = false;
    const request = await this.#store.update(id, (stored) => {
      const now = current(stored, config);
      if (objectionTo(now, person, outcome, config)) return stored;
      counted = true;
      this.#held.get(id)?.people.set(by, person);
      return withAnswer(now, { outcome, by, groups, reason, answered_at: new Date().toJSON() });
    }) ?? await this.#store.get(id);
    if (!request) return undefined;
    if (!counted) {
      const elsewhere = { status: 409, message: `request ${id} cannot be answered now` } as const;
      return objectionTo(current(request, config), person, outcome, config) ?? elsewhere;
    }
    // A token may be withdrawn because it was stolen, and its grant must then not count.
    const retract = (stored: TeamRequest): TeamRequest => ({
      ...stored,
      answers: stored.answers.filter((answer) => answer.by !== by),
    });
    this.#held.get(id)?.cleanUps.push(
      onAbort(person.withdrawn, () => this.#store.update(id, retract)),
    );
    this.#log.info("approval_answered", { id, outcome, by, reason, state: request.state });
    this.#tell(request);
    return request;
  }

  async #askApprovers(job: Job, plan: DryRun, lifetimeMs: number): Promise<GateDecision> {
    const [id, now] = [platform.randomHex(6), Date.now()];
    const request: TeamRequest = {
      id,
      state: "pending",
      requested_at: new Date(now).toISOString(),
      expires_at: new Date(now + lifetimeMs).toISOString(),
      required: this.#config().approvals?.required ?? 1,
      answers: [],
      plan,
    };
    const people = new Map<string, Person>();
    const cleanUps: Held["cleanUps"] = [];
    this.#held.set(id, { cleanUps, people });
    const { settled } = await this.#store.add(request);
    const end = (state: TeamRequest["state"]) => (): void =>
      void this.#store.update(
        id,
        (stored) => ({ ...stored, state, ended_at: new Date().toJSON() }),
      );
    const timer = setTimeout(end("expired"), lifetimeMs);
    cleanUps.push(() => clearTimeout(timer), onAbort(job.signal, end("cancelled")));
    this.#park(job, request, `An approver other than you must grant it at ${this.#link(id)}.`);
    const last = await settled;
    for (const cleanUp of cleanUps) cleanUp();
    this.#held.delete(id);
    if (last.state === "granted") {
      return lapsing(GateDecision.approve(namesOf(last.answers)), () => {
        const former = last.answers.find(({ by: name, groups }) =>
          people.get(name)?.withdrawn?.aborted ||
          roleOf({ name, groups }, this.#config()) !== "approver"
        );
        if (!former) return staleGrant(last);
        return `the grant of request ${id} is void: ${quoted(former.by)} can no longer approve`;
      });
    }
    if (last.state !== "denied") this.#tell(last);
    const fate = last.state === "expired"
      ? `expired at ${last.expires_at}; call again to file another`
      : `was ${describeOutcome(last)}`;
    return GateDecision.deny(`approval request ${id} ${fate}`);
  }

  #queue(job: Job, lifetimeMs: number): Gate {
    return queueGate({
      evidenceRoot: evidenceRoot(this.#config()),
      lifetimeMs,
      onWaiting: (_, request) =>
        this.#park(job, { ...request, state: "pending", required: 1, answers: [] }),
      onSettled: (request, { outcome, by = "", reason, answered_at }) => {
        const answered = outcome === "granted" || outcome === "denied";
        const answers = answered ? [{ outcome, by, reason, answered_at }] : [];
        this.#tell({ ...request, state: outcome, required: 1, answers });
      },
    });
  }

  #park(job: Job, request: TeamRequest, hint?: string): void {
    this.#log.info("approval_waiting", { id: request.id, tool: job.tool, principal: job.owner });
    job.enter("awaiting_approval", request.id, hint);
    this.#tell(request);
  }

  /** Never from a request's `Host`, which its caller chooses. */
  #link(id: string): string | undefined {
    const { approvals, serve } = this.#config();
    const base = serve?.url?.replace(/\/$/, "") ?? this.#listeningAt;
    return approvals?.approvers && `${base}/console#/waiting/${id}`;
  }

  #tell(request: TeamRequest): void {
    this.#webhook.send(request.id, () => messageAbout(request, this.#link(request.id)));
  }
}
