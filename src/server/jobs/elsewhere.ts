/** What a client is told of a job whose replica does not answer. */
import { ToolCladError } from "../../core/errors.ts";
import { newHandle } from "../../state/handles.ts";
import type { Silence } from "../../state/state.ts";
import { dataReply } from "../results/replies.ts";
import { WAIT_JOB } from "../tools/names.ts";
import type { Job, Reply } from "./job.ts";

/** What other replicas know of a job that has not ended. */
export interface JobSummary {
  readonly status: Job["status"];
  readonly tool: string;
  readonly scan_id: string | undefined;
}

/** A handle names its replica, since the database may not have heard of the job. */
export function newJobHandle(replica: string | undefined): string {
  return replica === undefined ? newHandle() : `${replica}-${newHandle()}`;
}

export function replicaOf(handle: string): string | undefined {
  return /^([0-9a-f]+)-/.exec(handle)?.[1];
}

/** A plain refusal would read as if the call behind the handle had never run. */
export function lookUpFailed(thrown: unknown): never {
  if (!(thrown instanceof ToolCladError) || thrown.code !== "guard_unavailable") throw thrown;
  throw cannotLookUp(thrown.message);
}

export function cannotLookUp(why: string): ToolCladError {
  const advice = "Do not repeat the call that gave you the handle: ask again in a few seconds";
  return new ToolCladError("busy", `only this look-up has failed, as ${why}. ${advice}`);
}

/** For a handle that has no record. `silent` is why its replica could not say either. */
export function noSuchJob(silent?: Silence["silent"]): ToolCladError {
  if (silent === "late") return cannotLookUp("the replica that has this job did not answer");
  const orGone = silent ? `, or its replica is gone and ${OUTCOME_UNKNOWN}` : "";
  const message = `you have no job with that handle: it may have expired${orGone}`;
  return new ToolCladError("not_found", message);
}

export const OUTCOME_UNKNOWN = "the outcome is unknown: the tool may have run, and is not run " +
  "again by itself. Check its effect before you repeat the call";

export function unknownOutcome({ tool, scan_id }: JobSummary, job_handle: string): Reply {
  const error = `the replica that had this call is gone, so ${OUTCOME_UNKNOWN}`;
  return dataReply({ status: "error", tool, job_handle, ...scan_id && { scan_id }, error }, true);
}

export function lastKnown({ status, tool, scan_id }: JobSummary, job_handle: string): Reply {
  const hint = "The replica that has this call did not answer in time, so this is its last known " +
    `state. Do not repeat the call: ask again with ${WAIT_JOB}.`;
  return dataReply({ status, tool, job_handle, ...scan_id && { scan_id }, hint });
}
