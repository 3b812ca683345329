/** The calls under way, on every replica, as the console shows and cancels them. */
import { cancelledBy } from "../../core/cancellation.ts";
import { ToolCladError } from "../../core/errors.ts";
import { redactorFor } from "../../output/redact/values.ts";
import { shownCommand } from "../../pipeline/describe.ts";
import type { CallPlan } from "../../pipeline/plan.ts";
import { askAll } from "../../state/ask_all.ts";
import type { Fleet, Topic } from "../../state/state.ts";
import type { Job } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import type { Log } from "../log.ts";

const OUTPUT_CHARACTERS = 8000;
const LIST_MS = 1500;
const CANCEL_MS = 10_000;

function viewOf(job: Job, withOutput: boolean) {
  // A backend knows less of a plan than the pipeline that made it.
  const plan = job.plans.at(-1) as CallPlan | undefined;
  return {
    id: job.id,
    status: job.status,
    tool: job.tool,
    principal: job.owner,
    scan_id: job.scanId,
    started_at: new Date(job.startedAt).toISOString(),
    command: plan && shownCommand(plan, redactorFor(plan)).command,
    hosts: job.plans.flatMap(({ remote }) => remote?.host.name ?? []),
    output_so_far: withOutput ? job.output(OUTPUT_CHARACTERS) : undefined,
  };
}

type View = ReturnType<typeof viewOf>;

interface Order {
  readonly id: string;
  readonly by: string;
}

export class RunningCalls {
  readonly #jobs: Jobs;
  readonly #log: Log;
  readonly #others:
    | { fleet: Fleet; list: Topic<boolean, View[]>; cancel: Topic<Order, boolean> }
    | undefined;

  constructor(jobs: Jobs, log: Log, fleet: Fleet | undefined) {
    this.#jobs = jobs;
    this.#log = log;
    this.#others = fleet && {
      fleet,
      list: fleet.topic("running", (withOutput: boolean) => this.#listHere(withOutput)),
      cancel: fleet.topic("cancel", (order: Order) => this.#cancelHere(order)),
    };
  }

  /** Those that run or wait for their turn, oldest first, and how many replicas did not say. */
  async list(withOutput: boolean): Promise<{ calls: View[]; silent_replicas?: number }> {
    const [calls, others] = [this.#listHere(withOutput), this.#others];
    if (!others) return { calls };
    const { answers, silent } = await askAll(others.fleet, others.list, withOutput, LIST_MS);
    calls.push(...answers.flat());
    calls.sort((a, b) => a.started_at.localeCompare(b.started_at));
    return { calls, ...silent > 0 && { silent_replicas: silent } };
  }

  /** False if there is no such call. */
  async cancel(order: Order): Promise<boolean> {
    if (await this.#cancelHere(order)) return true;
    const others = this.#others;
    if (!others) return false;
    const { answers, silent } = await askAll(others.fleet, others.cancel, order, CANCEL_MS);
    if (answers.includes(true) || silent === 0) return answers.includes(true);
    throw new ToolCladError("busy", "a replica did not answer, so the call may still be running");
  }

  #listHere(withOutput: boolean): View[] {
    return this.#jobs.list().filter(({ status }) => status === "running" || status === "queued")
      .map((job) => viewOf(job, withOutput));
  }

  async #cancelHere({ id, by }: Order): Promise<boolean> {
    const job = this.#jobs.list().find((job) => job.id === id);
    if (!job) return false;
    const { tool, owner: principal, scanId: scan_id } = job;
    this.#log.info("call_cancelled", { by, tool, principal, scan_id });
    job.cancel(cancelledBy(by));
    await job.ended;
    return true;
  }
}
