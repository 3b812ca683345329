/** The server's gate: what stands between a valid call and its start. */
import { ToolCladError } from "../../core/errors.ts";
import type { CallHooks } from "../../pipeline/context.ts";
import type { CallOptions } from "../../pipeline/options.ts";
import type { Gate, GateDecision } from "../../policy/gate.ts";
import type { Config } from "../../project/config/keys.ts";
import type { Desk } from "../approvals/desk.ts";
import type { Exchange } from "../exchange.ts";
import type { Settings } from "../settings.ts";
import { CallerLimits } from "./caller_limits.ts";
import { Elicitor } from "./elicit.ts";
import type { Job } from "./job.ts";
import { Rates } from "./rates.ts";
import { type Caps, Slots } from "./slots.ts";

/** How many of one caller's calls may wait for a person. They hold no slot meanwhile. */
const MOST_AWAITING_APPROVAL = 32;

export class Admission {
  readonly #slots: Slots;
  readonly #rates: Rates;
  readonly #callerLimits: CallerLimits;
  readonly #elicitor = new Elicitor();
  readonly #awaiting = new Set<Job>();
  readonly #running = new Map<Job, Caps>();
  readonly #approvals: Settings["approvals"];
  readonly #config: () => Config;
  readonly #desk: Desk;

  constructor(settings: Settings, config: () => Config, desk: Desk) {
    this.#slots = new Slots(settings.maxConcurrent, settings.maxQueue);
    this.#rates = new Rates(() => config().serve?.calls_per_minute);
    this.#callerLimits = new CallerLimits(config);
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
    const checkRates =
      (): (() => void)[] => [this.#rates.check(names), this.#callerLimits.checkRate(exchange)];
    let counted = false;
    const approver: Gate = (...call) => {
      // Nobody is troubled for a call that could not start anyway.
      checkRates();
      return this.#ask(job, exchange, call);
    };
    return {
      gate: answered && ((_manifest, _args, context) => answered(context)),
      resumed: answered !== undefined,
      approver,
      namedApprovers: approver,
      onLockWait: () => {
        this.leave(job);
        job.enter("queued");
      },
      // A call with a lock asks again, since it gives up its slot whenever it waits for that.
      takeTurn: () => {
        if (this.#running.has(job)) return undefined;
        const counters = counted ? [] : checkRates();
        counted = true;
        const caps = this.#callerLimits.caps(exchange);
        const queued = this.#slots.take(job.signal, job.owner, caps);
        for (const count of counters) count();
        const start = (): void => {
          this.#running.set(job, caps);
          job.enter("running");
        };
        if (!queued) return void start();
        job.enter("queued");
        return queued.then(start);
      },
    };
  }

  leave(job: Job): void {
    const caps = this.#running.get(job);
    if (this.#running.delete(job)) this.#slots.release(job.owner, caps);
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
