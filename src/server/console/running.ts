import { redactorFor } from "../../output/redact/values.ts";
import { shownCommand } from "../../pipeline/describe.ts";
import type { CallPlan } from "../../pipeline/plan.ts";
import type { Job } from "../jobs/job.ts";

const OUTPUT_CHARACTERS = 8000;

/** The calls that run or wait for their turn, oldest first, each with the end of its output. */
export function runningCalls(jobs: readonly Job[]): object[] {
  return jobs.filter(({ status }) => status === "running" || status === "queued").map((job) => {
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
      output_so_far: job.output(OUTPUT_CHARACTERS),
    };
  });
}
