/** Drafts a case from a real call. */
import type { Outcome, Plan, Runner } from "../../backends/runner.ts";
import type { Table } from "../../core/data.ts";
import type { Envelope } from "../../core/envelope.ts";
import { ToolCladError } from "../../core/errors.ts";
import type { Operation } from "../../manifest/contract.ts";
import { decodeOutput } from "../../output/decode.ts";
import { endedEarly } from "../../output/redact/ended_early.ts";
import { redactorFor } from "../../output/redact/values.ts";
import { callTool } from "../../pipeline/call.ts";
import { newContext, workplaceOf } from "../../pipeline/context.ts";
import type { CallOptions } from "../../pipeline/options.ts";
import type { CallPlan } from "../../pipeline/plan.ts";
import { platform } from "../../platform/mod.ts";
import { readSource } from "../../project/files.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import { differences } from "./compare.ts";
import { type Case, SENT_KEYS } from "./keys.ts";
import { play } from "./play.ts";
import { casesFileOf, parseCases } from "./read.ts";
import { standIns } from "./stand_ins.ts";
import { appendCase, outputKeys } from "./write.ts";

const MOST_OUTPUT_BYTES = 128 * 1024;
const LONGEST_NAME = 80;

type Answer = Partial<Case>;

function notRecorded(why: string): ToolCladError {
  return new ToolCladError("io_error", `no case was written: ${why}`);
}

/** The outcome as a case holds it, without the call's secrets. */
function answerOf(outcome: Outcome, plan: CallPlan, runner: Runner | undefined): Answer {
  const redactor = redactorFor(plan);
  const { status, error = status, exitCode, httpStatus, truncated, stderr } = outcome;
  const judged = runner?.judge?.(plan, outcome) ?? { status: "success", error: undefined };
  const isOwnFailure = status !== "success" && judged.error !== outcome.error;
  const redact = (stream: Uint8Array, cut = false): Uint8Array =>
    redactor.bytes(stream, cut || endedEarly(outcome));
  const complaint = stderr && decodeOutput(redact(stderr, outcome.stderrTruncated));
  return {
    ...outputKeys(redact(outcome.output, truncated)),
    ...complaint ? { stderr: complaint.replaceAll("\0", "") } : {},
    ...exitCode ? { exit_code: exitCode } : {},
    ...httpStatus !== undefined && { http_status: httpStatus },
    ...outcome.mediaType !== undefined && { media_type: outcome.mediaType },
    ...outcome.charset !== undefined && { charset: outcome.charset },
    ...outcome.format && !plan.operation.backend.writesJson && { structured: true },
    ...truncated && { truncated },
    ...isOwnFailure && { failure: redactor.text(error) },
  };
}

function expectations({ status, results, warnings }: Envelope): Answer {
  return {
    ...status !== "success" && { status },
    ...warnings && { warnings },
    results: `${JSON.stringify(results, null, 2)}\n`,
  };
}

function nameFor({ name, subCommand }: Operation, args: Table<unknown> = {}): string {
  const words = Object.entries(args).map(([key, value]) => `${key}=${value}`);
  return [...[subCommand ?? name, ...words].join(" ").replace(/\s+/g, " ")]
    .slice(0, LONGEST_NAME).join("");
}

/** What the real call gave and came to, or its refusal if that was about the arguments. */
async function realCall(
  operation: Operation,
  args: Table<unknown>,
  snapshot: Snapshot,
  options: CallOptions,
): Promise<Answer> {
  let answer: Answer | undefined;
  const resolve: Record<string, string> = {};
  const workplace = workplaceOf({
    ...snapshot,
    async resolver(host) {
      const addresses = await snapshot.resolver(host);
      if (addresses[0]) resolve[host] = addresses.find((ip) => !ip.includes(":")) ?? addresses[0];
      return addresses;
    },
  });
  const resolved = (): Answer => Object.keys(resolve).length > 0 ? { resolve } : {};
  let envelope: Envelope;
  try {
    const onOutcome = (plan: Plan, outcome: Outcome): void => {
      if (outcome.output.length + (outcome.stderr?.length ?? 0) > MOST_OUTPUT_BYTES) return;
      answer = answerOf(outcome, plan as CallPlan, workplace.runners.peek(operation.backend));
    };
    const context = newContext(workplace, options, { onOutcome });
    envelope = await callTool(operation, args, context) as Envelope;
  } catch (thrown) {
    const isAboutArgs = thrown instanceof ToolCladError &&
      ["invalid_arguments", "out_of_scope"].includes(thrown.code);
    if (!isAboutArgs) throw thrown;
    return { ...resolved(), refused: thrown.problems[0]?.message ?? thrown.message };
  } finally {
    await workplace.runners.close();
  }
  if (["timeout", "delegation_preview"].includes(envelope.status) || options.signal?.aborted) {
    throw notRecorded(`the call gave no answer, and ended as ${envelope.status}`);
  }
  if (answer) return { ...resolved(), ...answer, ...expectations(envelope) };
  throw notRecorded(
    `the tool ran, but its output is over ${MOST_OUTPUT_BYTES} bytes; ask for less`,
  );
}

/** Makes the call, and adds its case to the manifest's file once the case passes offline. */
export async function recordCase(
  operation: Operation,
  args: Table<unknown>,
  snapshot: Snapshot,
  options: CallOptions,
): Promise<{ file: string; name: string; outcome: string }> {
  const { subCommand: command } = operation;
  const contract = operation.contract.parent?.contract ?? operation.contract;
  const file = casesFileOf(contract.source.file!);
  // A broken file must be found before the tool runs.
  if (platform.files.lstat(file)) parseCases(readSource(file, "invalid_manifest"), contract);
  const given = standIns(operation, args, snapshot);
  const { resolve, ...real } = await realCall(operation, args, snapshot, options);
  const call: Case = {
    name: nameFor(operation, given.args),
    ...command !== undefined && { command },
    ...given,
    ...resolve && { resolve },
  };
  const played = await play({ ...call, ...real }, operation);
  const sent = "sent" in played
    ? Object.entries(played.sent).filter(([key]) => key in SENT_KEYS)
    : [];
  // A backend's own warnings are not part of its recorded answer.
  const warnings = "sent" in played ? played.envelope?.warnings : undefined;
  const { warnings: _, ...answer } = real;
  const test = { ...call, ...Object.fromEntries(sent), ...answer, ...warnings && { warnings } };
  const [difference] = differences(test, played);
  if (difference && real.refused !== undefined) {
    throw notRecorded(
      `your own files or settings refuse this call, and a case has none: ${real.refused}`,
    );
  }
  if (difference) {
    throw notRecorded(
      `the call was made, but offline it comes out otherwise: ${difference.message}`,
    );
  }
  const outcome = test.refused === undefined ? test.status ?? "success" : "refused";
  return { file, name: await appendCase(file, test, contract), outcome };
}
