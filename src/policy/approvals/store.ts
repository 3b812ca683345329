/**
 * The approval queue on disk: `ID.request.json` while a call waits, and `ID.answer.json` once it
 * is settled. The answer is created exclusively, so of all who race to settle a request (granters,
 * deniers, the waiting process giving up) exactly one succeeds.
 */
import type { DryRun } from "../../core/envelope.ts";
import { ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import { failedWith } from "../../platform/interface.ts";
import { platform } from "../../platform/mod.ts";
import { join } from "../../platform/path.ts";
import { LONGEST_LIFETIME_MS } from "../../project/config/approvals.ts";

export const APPROVAL_VERSION = 1;
export const APPROVAL_ID = /^[0-9a-f]{12}$/;

export interface ApprovalRequest {
  readonly approval_version: typeof APPROVAL_VERSION;
  readonly id: string;
  readonly requested_at: string;
  readonly expires_at: string;
  /** The process that waits, and on Linux the namespace in which that number means it. */
  readonly pid: number;
  readonly pid_namespace?: string | undefined;
  readonly plan: DryRun;
}

export interface ApprovalAnswer {
  readonly approval_version: typeof APPROVAL_VERSION;
  readonly id: string;
  readonly outcome: "granted" | "denied" | "expired" | "cancelled";
  readonly answered_at: string;
  /** Of the plan that was answered. */
  readonly fingerprint: string;
  readonly by?: string | undefined;
  readonly reason?: string | undefined;
}

/** An answer outlives its request, so that a slow second granter finds the place taken. */
const KEEP_MS = 24 * 60 * 60 * 1000;

function unusable(path: string, why: string): ToolCladError {
  return new ToolCladError("evidence_unavailable", `${visible(path)} ${why}`);
}

export class ApprovalStore {
  readonly #dir: string;

  /** Refuses a folder in which someone else could have planted a grant. */
  constructor(evidenceRoot: string, { create }: { create: boolean }) {
    this.#dir = join(evidenceRoot, "approvals");
    if (create) platform.files.makeDir(this.#dir, { recursive: true });
    const info = platform.files.lstat(this.#dir);
    if (info && (info.kind !== "dir" || info.uid !== platform.uid() || (info.mode ?? 0) & 0o022)) {
      throw unusable(this.#dir, "must be a folder that you own and that only you can write to");
    }
  }

  #path(id: string, kind: "request" | "answer"): string {
    return join(this.#dir, `${id}.${kind}.json`);
  }

  #names(): string[] {
    if (!platform.files.lstat(this.#dir)) return [];
    return platform.files.list(this.#dir).map(({ name }) => name);
  }

  /** `undefined` also for a file that is still being written. */
  #read<T>(path: string, complete: (record: T) => boolean): T | undefined {
    let record;
    try {
      record = JSON.parse(new TextDecoder().decode(platform.files.read(path)));
    } catch (thrown) {
      if (thrown instanceof SyntaxError || failedWith(thrown, "ENOENT")) return undefined;
      throw thrown;
    }
    if (record?.approval_version === APPROVAL_VERSION && complete(record)) return record;
    throw unusable(path, `is not an approval record of version ${APPROVAL_VERSION}`);
  }

  #remove(path: string): void {
    try {
      platform.files.remove(path);
    } catch (thrown) {
      if (!failedWith(thrown, "ENOENT")) throw thrown;
    }
  }

  requestIds(): string[] {
    return this.#names().filter((name) => name.endsWith(".request.json"))
      .map((name) => name.slice(0, -".request.json".length)).filter((id) => APPROVAL_ID.test(id));
  }

  request(id: string): ApprovalRequest | undefined {
    return this.#read<ApprovalRequest>(
      this.#path(id, "request"),
      (request) => request.id === id && request.pid > 0 && !!request.plan?.authorization,
    );
  }

  answer(id: string): ApprovalAnswer | undefined {
    return this.#read<ApprovalAnswer>(this.#path(id, "answer"), (answer) => answer.id === id);
  }

  file(request: ApprovalRequest): void {
    platform.files.create(this.#path(request.id, "request"), `${JSON.stringify(request)}\n`);
  }

  /** Stores the one answer to a request. `undefined` if another came first. */
  settle(
    { id, plan }: ApprovalRequest,
    verdict: Pick<ApprovalAnswer, "outcome" | "by" | "reason">,
  ): ApprovalAnswer | undefined {
    const answer: ApprovalAnswer = {
      approval_version: APPROVAL_VERSION,
      id,
      answered_at: new Date().toISOString(),
      fingerprint: plan.fingerprint,
      ...verdict,
    };
    try {
      platform.files.create(this.#path(id, "answer"), `${JSON.stringify(answer)}\n`);
      return answer;
    } catch (thrown) {
      if (failedWith(thrown, "EEXIST")) return undefined;
      throw thrown;
    }
  }

  withdraw(id: string): void {
    this.#remove(this.#path(id, "request"));
  }

  /** Removes old answers, and the requests that are too old for any call to be waiting on. */
  sweep(): void {
    for (const path of this.#names().map((name) => join(this.#dir, name))) {
      const info = platform.files.lstat(path);
      const keepMs = KEEP_MS + (path.endsWith(".request.json") ? LONGEST_LIFETIME_MS : 0);
      if (info?.kind === "file" && Date.now() - info.modifiedMs > keepMs) this.#remove(path);
    }
  }
}
