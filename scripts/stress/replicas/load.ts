/** Clients that keep calling through the balancer. None of them ever sends a call twice. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, type Caller, connect, type Revision } from "../client.ts";
import type { Told } from "../ledger.ts";
import { BEARERS, CALLERS, type Tool } from "./tools.ts";

/** A client of the 2025 revisions does not notice that the stream of its answer was cut. */
const REQUEST_MS = 10_000;
const JOB_MS = 120_000;
const PAUSE_MS = 50;
const LANES: Record<Tool, number> = {
  quick: 4,
  slow: 2,
  rated: 2,
  locked: 3,
  stubborn: 2,
  seated: 4,
};

const handleOf = ({ envelope }: Answer): string | undefined =>
  (envelope as { job_handle?: string } | undefined)?.job_handle;
const refusalOf = ({ text }: Answer): string | undefined => /^Refused \((\w+)\)/.exec(text)?.[1];
/** The second kind of answer refuses only the wait, and waiting again is safe. */
const goesOn = (answer: Answer): boolean =>
  answer.envelope
    ? handleOf(answer) !== undefined && !answer.isError
    : /ask again/.test(answer.text);

export class Load {
  /** By `scan_id`. */
  readonly told: Map<string, Told> = new Map();
  /** The tokens of calls that were refused, and so must not have run. */
  readonly refused: Set<string> = new Set();
  /** How often each tool's calls ended in each way, by keys such as `rated busy`. */
  readonly endings: Map<string, number> = new Map();
  sent = 0;
  readonly #url: string;
  readonly #lanes: Promise<void>[];
  #ending = false;

  constructor(url: string) {
    this.#url = url;
    this.#lanes = Object.entries(LANES).flatMap(([tool, count]) =>
      Array.from({ length: count }, (_, n) => this.#lane(tool as Tool, n % 2 ? 2025 : 2026))
    );
    for (const lane of this.#lanes) lane.catch(() => this.#ending = true);
  }

  count(tool: Tool, ending: string): number {
    return this.endings.get(`${tool} ${ending}`) ?? 0;
  }

  /** Resolves once every call has ended, jobs too. */
  async end(): Promise<void> {
    this.#ending = true;
    await Promise.allSettled(this.#lanes);
    await Promise.all(this.#lanes);
  }

  async #lane(tool: Tool, revision: Revision): Promise<void> {
    // One session for the whole run: it has to outlast the replica that opened it.
    const caller = await connect(this.#url, revision, BEARERS[CALLERS[tool]]);
    try {
      while (!this.#ending) {
        const ending = await this.#call(caller, tool, `${tool}-${this.sent++}`);
        this.endings.set(`${tool} ${ending}`, this.count(tool, ending) + 1);
        if (ending !== "success") await sleep(PAUSE_MS);
      }
    } finally {
      await caller.close();
    }
  }

  async #call(caller: Caller, tool: Tool, token: string): Promise<string> {
    const ask = (name: string, args: Record<string, unknown>): Promise<Answer | Error> =>
      caller.call(name, args, AbortSignal.timeout(REQUEST_MS)).catch((error: Error) => error);
    let answer = await ask(tool, { token });
    if (answer instanceof Error) return "unanswered";
    const job_handle = handleOf(answer);
    if (refusalOf(answer)) this.refused.add(token);
    const deadline = Date.now() + JOB_MS;
    while (answer instanceof Error || job_handle && goesOn(answer)) {
      const said = answer instanceof Error ? answer.message : answer.text;
      if (Date.now() > deadline) throw new Error(`the job of ${token} never ended: ${said}`);
      await sleep(PAUSE_MS);
      answer = await ask("toolclad_wait_job", { job_handle });
    }
    if (!answer.envelope?.output_hash) return refusalOf(answer) ?? "unknown";
    const { scan_id, status, output_hash } = answer.envelope;
    this.told.set(scan_id, { token, status, output_hash });
    return status;
  }
}
