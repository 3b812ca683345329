/** The finalize stage: one way from any backend's outcome to an envelope. */
import { failed } from "../backends/failure.ts";
import { type Envelope, ENVELOPE_VERSION, excerptOf } from "../core/envelope.ts";
import { messageOf } from "../core/errors.ts";
import { storeOutput } from "../evidence/store.ts";
import { endedEarly } from "../output/redact/ended_early.ts";
import type { Redactor } from "../output/redact/redactor.ts";
import { redactorFor, redactValues } from "../output/redact/values.ts";
import { platform } from "../platform/mod.ts";
import { blockedWarnings } from "../process/sandbox/confinement.ts";
import type { CallContext } from "./context.ts";
import { shownCommand, shownConfinement } from "./describe.ts";
import { redactStream } from "./parse.ts";
import { type OutputReading, readOutput, readStderr } from "./read_output.ts";
import type { Ran } from "./run.ts";

export interface Finalized {
  readonly envelope: Envelope;
  /** Whether the output was put on disk. */
  readonly stored: boolean;
}

/** What the output came to. */
export interface Reading
  extends
    Pick<OutputReading, "status" | "results">,
    Partial<Omit<OutputReading, "status" | "results">> {
  readonly hash: string;
  readonly stderr?: string | undefined;
  readonly stderrHash?: string | undefined;
}

export function buildEnvelope(
  { plan, outcome, startedAt, durationMs }: Ran,
  {
    status,
    results,
    error,
    hash,
    stderr,
    stderrHash,
    failedByRule,
    image,
    warnings: ofParsing = [],
  }: Reading,
  redactor: Redactor,
): Envelope {
  const { exitCode, httpStatus, sessionId, pageState } = outcome;
  const shown = shownCommand(plan, redactor);
  const excerpt = status === "error" && (outcome.status === "error" || failedByRule) && stderr
    ? excerptOf("stderr", stderr)
    : outcome.status.endsWith("_error") && excerptOf("body", String(results.raw_output));
  const explained = error && redactor.text(error) + (excerpt ? `: ${excerpt}` : "");
  const cut = (what: string): string =>
    `${what} was cut at max_bytes (${plan.maxBytes}), so it and any count in it are incomplete.`;
  const warnings = [
    ...outcome.truncated ? [cut("The output")] : [],
    ...outcome.stderrTruncated ? [cut("stderr")] : [],
    ...outcome.warnings ?? [],
    ...blockedWarnings(outcome.held),
    ...ofParsing,
  ].map((warning) => redactor.text(warning));
  const confinement = outcome.held
    ? redactor.value(shownConfinement(plan, outcome.held))
    : shownConfinement(plan);
  const attachments = image
    ? [image]
    : outcome.attachments && redactor.value([...outcome.attachments]);
  const page = pageState && redactor.value(pageState);
  return {
    envelope_version: ENVELOPE_VERSION,
    status,
    scan_id: plan.scanId,
    tool: plan.operation.name,
    ...shown,
    timestamp: new Date(startedAt).toISOString(),
    duration_ms: Math.round(durationMs),
    ...exitCode !== undefined && { exit_code: exitCode },
    ...stderr !== undefined && { stderr },
    ...httpStatus !== undefined && { http_status: httpStatus },
    ...outcome.httpHeaders && { http_headers: redactValues(outcome.httpHeaders, redactor) },
    ...outcome.attempts !== undefined && { attempts: outcome.attempts },
    ...explained ? { error: explained } : undefined,
    ...warnings.length > 0 && { warnings },
    output_hash: `sha256:${hash}`,
    ...stderrHash !== undefined && { stderr_hash: `sha256:${stderrHash}` },
    ...(outcome.truncated || outcome.stderrTruncated) && { output_truncated: true },
    ...(redactor.hit || outcome.redacted) && { redacted: true },
    confinement,
    ...attachments && { attachments },
    ...sessionId !== undefined && { session_id: sessionId },
    ...page && { page_state: page },
    results,
  };
}

/** Redacts, hashes, stores and parses. The tool has run, so whatever fails here is an envelope. */
export async function finalize(ran: Ran, call: CallContext): Promise<Finalized> {
  const { signal, keepEncoded, principal: owner } = call;
  const { plan, outcome } = ran;
  const redactor = redactorFor(plan);
  const reader = plan.operation.output;
  const redact = (stream: Uint8Array, cut = false): Promise<Uint8Array> =>
    redactStream(redactor, stream, cut || endedEarly(outcome), owner);
  let bytes: Uint8Array, stderr: Uint8Array | undefined;
  try {
    bytes = await redact(outcome.output, outcome.truncated);
    stderr = outcome.stderr && await redact(outcome.stderr, outcome.stderrTruncated);
  } catch (thrown) {
    const error =
      `the tool ran (${outcome.status}), but its output is withheld, since it could not be redacted: ${
        messageOf(thrown)
      }`;
    return finalize({ ...ran, outcome: failed({ status: "error", error }) }, call);
  }
  const hash = await platform.sha256Async(bytes);
  const context = { redactor, signal, owner, keepEncoded };
  const isFile = (outcome.format ?? reader.format) === "binary" && outcome.status === "success";
  const read = isFile
    ? import("./binary_output.ts").then(({ readBinary }) => readBinary(ran, bytes, hash, context))
    : readOutput(reader, outcome, bytes, context);
  let reading = await read.catch((thrown) => ({
    status: "error" as const,
    results: { raw_output: "" },
    error: `the tool ran (${outcome.status}), but its output could not be read: ${
      messageOf(thrown)
    }`,
  }));
  let stored = false;
  try {
    stored = await storeOutput(plan, bytes, stderr);
  } catch (thrown) {
    const error = `the tool ran (${reading.status}), but its output could not be stored: ${
      messageOf(thrown)
    }`;
    reading = { ...reading, status: "error", error };
  }
  const text = stderr && await readStderr(reader, outcome, stderr, redactor);
  const stderrHash = stderr?.length ? await platform.sha256Async(stderr) : undefined;
  const whole = { ...reading, hash, stderr: text, stderrHash };
  return { envelope: buildEnvelope(ran, whole, redactor), stored };
}
