/** The server's own tools. */
import type { RawArgs } from "../../toolbox/types.ts";
import type { Exchange } from "../exchange.ts";
import type { Reply } from "../jobs/job.ts";
import type { Jobs } from "../jobs/jobs.ts";
import { type Reading, readResult } from "../results/read_result.ts";
import { dataReply } from "../results/replies.ts";
import type { ResultStorage } from "../results/stored_result.ts";
import type { ToolDefinition } from "../sdk.ts";
import { CANCEL_JOB, READ_RESULT, WAIT_JOB } from "./names.ts";
import { checked, ownDefinition, type OwnTool, READS_ONLY, text, whole } from "./parameters.ts";
import { READ_TOOL } from "./read_tool.ts";

interface Builtin extends OwnTool {
  /** The handle is the first parameter. */
  run(
    handle: string,
    args: Reading & { seconds?: number },
    context: { exchange: Exchange; jobs: Jobs; storage: ResultStorage },
  ): Promise<Reply>;
}

const job_handle = text("From the reply of a call that had not ended.", 64);

const BUILTINS = new Map<string, Builtin>([
  [READ_RESULT, {
    ...READ_TOOL,
    run: async (handle, reading, { storage, exchange }) =>
      dataReply(await readResult(handle, reading, storage, exchange.signal)),
  }],
  [WAIT_JOB, {
    description: "Wait for a call that returned a job_handle. Gives that call's result, or the " +
      "job again if it has still not ended.",
    annotations: READS_ONLY,
    parameters: { job_handle, seconds: whole("Wait no longer than this. 0 only looks.", 0) },
    run: (handle, { seconds = Infinity }, { jobs, exchange }) =>
      jobs.wait(handle, exchange, seconds * 1000),
  }],
  [CANCEL_JOB, {
    description: "Stop a call that returned a job_handle, and get what it had produced.",
    annotations: { idempotentHint: true, openWorldHint: false },
    parameters: { job_handle },
    run: (handle, _args, { jobs, exchange }) => jobs.cancel(handle, exchange),
  }],
]);

export const BUILTIN_DEFINITIONS: readonly ToolDefinition[] = [...BUILTINS]
  .map(([name, builtin]) => ownDefinition(name, builtin));

/** Runs a built-in tool, if there is one of that name. */
export function callBuiltin(
  name: string,
  args: RawArgs,
  context: Parameters<Builtin["run"]>[2],
): Promise<Reply> | undefined {
  const builtin = BUILTINS.get(name);
  if (!builtin) return undefined;
  const values = checked(builtin, args);
  return builtin.run(values[Object.keys(builtin.parameters)[0]!] as string, values, context);
}
