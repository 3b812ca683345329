/** The server's gate: what stands between a valid call and its start. */
import { ToolCladError } from "../../core/errors.ts";
import type { CallHooks } from "../../pipeline/context.ts";
import type { CallOptions } from "../../pipeline/options.ts";
import type { Gate, GateDecision } from "../../policy/gate.ts";
import type { Config } from "../../project/config/keys.ts";
import type { Limits, State } from "../../state/state.ts";
import type { Desk } from "../approvals/desk.ts";
import type { Exchange } from "../exchange.ts";
import type { Settings } from "../settings.ts";
import { Elicitor } from "./elicit.ts";
import type { Job } from "./job.ts";
import { concurrencyLimits, rateLimits } from "./limits.ts";
import { Slots } from "./slots.ts";

/** How many of one caller's calls may wait for a person. They hold no slot meanwhile. */
const MOST_AWAITING_APPROVAL = 32;

export class Admission {
  readonly #slots: Slots;
  readonly #state: State;
  readonly #elicitor: Elicitor;
  readonly #awaiting = new Set<Job>();
  /** What gives up each running call's turn. */
  readonly #running = new Map<Job, (() => unknown)[]>();
  readonly #approvals: Settings["approvals"];
  readonly #config: () => Config;
  readonly #desk: Desk;

  constructor(settings: Settings, config: () => Config, desk: Desk, state: State) {
    this.#slots = new Slots(settings.maxConcurrent, settings.maxQueue);
    this.#state = state;
    this.#elicitor = new Elicitor(state);
    this.#approvals = settings.approvals;
    this.#config = config;
    this.#desk = desk;
  }

  /** How one call, which goes by these names, is let in. Call `leave` when it has ended. */
  hooksFor(
    job: Job,
    names: readonly string[],
    exchange: Exchange,
  ): CallHooks & Pick<CallOptions, "gate"> {
    const answered = exchange.retry && this.#elicitor.redeem(exchange);
    const rates = (): Limits => rateLimits(this.#config(), names, exchange);
    let counted = false;
    const approver: Gate = async (...call) => {
      const fault = this.#state.fault();
      if (fault) throw new ToolCladError(fault.code, fault.message);
      // Nobody is troubled for a call that could not start anyway.
      await this.#state.checkRates(rates());
      return this.#ask(job, exchange, call);
    };
    return {
      gate: answered && ((_manifest, _args, context) => answered(context)),
      resumed: answered !== undefined,
      approver,
      namedApprovers: approver,
      lock: this.#state.lock,
      onLockWait: () => {
        this.leave(job);
        job.enter("queued");
      },
      // A call with a lock asks again, since it gives up its slot whenever it waits for that.
      takeTurn: async (onWait) => {
        if (this.#running.has(job)) return;
        let uncount = counted ? undefined : await this.#state.countCall(rates());
        counted = true;
        await this.#enter(job, concurrencyLimits(this.#config(), exchange), () => {
          uncount = undefined;
          job.enter("queued");
          onWait();
        }).catch((thrown) => {
          // A call that is turned away at once has used none of its rate.
          uncount?.();
          throw thrown;
        });
      },
    };
  }

  leave(job: Job): void {
    const releases = this.#running.get(job) ?? [];
    this.#running.delete(job);
    for (const release of releases) release();
  }

  /** Takes a slot here, and then a place under the limits that all replicas share. */
  async #enter(job: Job, limits: Limits, onWait: () => void): Promise<void> {
    const { signal, owner } = job;
    const queued = this.#slots.take(signal, owner, limits);
    if (queued) onWait();
    await queued;
    const releases: (() => unknown)[] = [() => this.#slots.release(owner, limits)];
    this.#running.set(job, releases);
    const { fleet } = this.#state;
    if (fleet && limits.size > 0) {
      releases.unshift((await fleet.occupy(limits, { signal, onWait })).release);
    }
    job.enter("running");
  }

  async #ask(
    job: Job,
    exchange: Exchange,
    [manifest, args, context]: Parameters<Gate>,
  ): Promise<GateDecision> {
    const own = [...this.#awaiting].filter(({ owner }) => owner === job.owner);
    if (own.length >= MOST_AWAITING_APPROVAL) {
      throw new ToolCladError(
        "busy",
        `${own.length} of your calls already wait for approval: wait for them or cancel some`,
      );
    }
    this.#awaiting.add(job);
    try {
      if (this.#approvals === "elicit" && !this.#config().approvals?.approvers) {
        return await this.#elicitor.ask(context, exchange, job);
      }
      return await this.#desk.ask(job, manifest, args, context);
    } finally {
      this.#awaiting.delete(job);
    }
  }
}
