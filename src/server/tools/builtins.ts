/** The server's own tools. */
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import type { RawArgs } from "../../toolbox/types.ts";
import type { Exchange } from "../exchange.ts";
import type { Reply } from "../jobs/job.ts";
import type { Jobs } from "../jobs/jobs.ts";
import { CANCEL_JOB, READ_RESULT, WAIT_JOB } from "./names.ts";
import { type Reading, readResult } from "../results/read_result.ts";
import { dataReply } from "../results/replies.ts";
import type { ResultStorage } from "../results/stored_result.ts";
import type { ToolDefinition } from "../sdk.ts";

type Parameter =
  | { type: "string"; description: string; maxLength: number }
  | { type: "integer"; description: string; minimum: number };

interface Builtin {
  readonly description: string;
  readonly annotations: NonNullable<ToolDefinition["annotations"]>;
  /** The first is the handle, and the only one that is required. */
  readonly parameters: Readonly<Record<string, Parameter>>;
  run(
    handle: string,
    args: Reading & { seconds?: number },
    context: { exchange: Exchange; jobs: Jobs; storage: ResultStorage },
  ): Promise<Reply>;
}

const text = (description: string, maxLength: number): Parameter => ({
  type: "string",
  description,
  maxLength,
});
const whole = (description: string, minimum: number): Parameter => ({
  type: "integer",
  description,
  minimum,
});
const job_handle = text("From the reply of a call that had not ended.", 64);

const BUILTINS = new Map<string, Builtin>([
  [READ_RESULT, {
    description: "Read part of a result that was too large to send: a range of bytes, the lines " +
      "that contain a text, or what a JMESPath query selects. While the reply has next_offset, " +
      "there is more: pass it as offset.",
    annotations: { readOnlyHint: true, openWorldHint: false },
    parameters: {
      result_handle: text("The result_handle or stderr_handle of a reply.", 64),
      offset: whole("The byte to start at. 0 by default.", 0),
      length: whole("The most bytes of a range. By default, as many as fit.", 1),
      search: text("Plain text to find, ignoring ASCII case.", 100),
      query: text("JMESPath over `results`. The other arguments then apply to its answer.", 1000),
    },
    run: async (handle, reading, { storage, exchange }) =>
      dataReply(await readResult(handle, reading, storage, exchange.signal)),
  }],
  [WAIT_JOB, {
    description: "Wait for a call that returned a job_handle. Gives that call's result, or the " +
      "job again if it has still not ended.",
    annotations: { readOnlyHint: true, openWorldHint: false },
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

export const BUILTIN_DEFINITIONS: readonly ToolDefinition[] = [...BUILTINS].map((
  [name, { description, annotations, parameters }],
) => ({
  name,
  description,
  annotations,
  inputSchema: {
    type: "object",
    properties: parameters,
    required: Object.keys(parameters).slice(0, 1),
  },
}));

function invalid(name: string, rule: string): ToolCladError {
  return new ToolCladError("invalid_arguments", `argument ${quoted(name)} ${rule}`);
}

/** As lenient as the runtime: digits may come as text, and `null` or `""` means absent. */
function checked(parameters: Builtin["parameters"], args: RawArgs): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(args)) {
    const parameter = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
    if (!parameter) throw invalid(name, `is unknown: use ${Object.keys(parameters).join(", ")}`);
    if (value === null || value === "") continue;
    const given = typeof value === "number" ? String(value) : value;
    if (parameter.type === "integer") {
      if (typeof given !== "string" || !/^\d{1,15}$/.test(given) || +given < parameter.minimum) {
        throw invalid(name, `must be a whole number, at least ${parameter.minimum}`);
      }
    } else if (typeof given !== "string" || given.length > parameter.maxLength) {
      throw invalid(name, `must be text of at most ${parameter.maxLength} characters`);
    }
    values[name] = parameter.type === "integer" ? Number(given) : given;
  }
  return values;
}

/** Runs a built-in tool, if there is one of that name. */
export function callBuiltin(
  name: string,
  args: RawArgs,
  context: Parameters<Builtin["run"]>[2],
): Promise<Reply> | undefined {
  const builtin = BUILTINS.get(name);
  if (!builtin) return undefined;
  const values = checked(builtin.parameters, args);
  const handleName = Object.keys(builtin.parameters)[0]!;
  const handle = values[handleName];
  if (typeof handle !== "string") throw invalid(handleName, "is required");
  return builtin.run(handle, values, context);
}
