/** What a client is told of a job whose replica does not answer. */
import { dataReply } from "../results/replies.ts";
import { WAIT_JOB } from "../tools/names.ts";
import type { Job, Reply } from "./job.ts";

/** What other replicas know of a job that has not ended. */
export interface Whereabouts {
  readonly replica: string;
  readonly status: Job["status"];
  readonly tool: string;
  readonly scan_id: string | undefined;
}

export const OUTCOME_UNKNOWN = "the outcome is unknown: the tool may have run, and is not run " +
  "again by itself. Check its effect before you repeat the call";

export function unknownOutcome({ tool, scan_id }: Whereabouts, job_handle: string): Reply {
  const error = `the replica that had this call is gone, so ${OUTCOME_UNKNOWN}`;
  return dataReply({ status: "error", tool, job_handle, ...scan_id && { scan_id }, error }, true);
}

export function lastKnown({ status, tool, scan_id }: Whereabouts, job_handle: string): Reply {
  const hint = "The replica that has this call did not answer in time, so this is its last known " +
    `state. Do not repeat the call: ask again with ${WAIT_JOB}.`;
  return dataReply({ status, tool, job_handle, ...scan_id && { scan_id }, hint });
}
