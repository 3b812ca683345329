import { utf8 } from "../../core/encoding.ts";
import { createRedactor } from "../../output/redact/redactor.ts";
import { secretSpans } from "../../output/redact/secret_spans.ts";
import type { Outcome } from "../runner.ts";
import { replacedBytes } from "../excerpt.ts";

/** The `results` of a session command. */
export interface SessionResult {
  readonly output: string;
  readonly prompt: string;
  /** `restarted`: this command ran in a new session, since the last one had ended. */
  readonly session_state: "ready" | "restarted" | "ended";
  readonly interaction_count: number;
  /** Why the last session ended, on the first command after it. */
  readonly restart_reason?: string | undefined;
}

/** The longest start of `text` that fits, in whole characters. */
function cut(text: string, maxBytes: number): string {
  const room = new Uint8Array(Math.max(0, Math.min(maxBytes, text.length * 3)));
  return text.slice(0, new TextEncoder().encodeInto(text, room).read);
}

/** Redaction would not know the first half of a secret. */
function withoutCutSecret(text: string, secrets: readonly string[]): string {
  const needles = { secrets: secrets.filter(Boolean), toUnits: (units: string) => units };
  const last = secretSpans(text, needles, true).at(-1);
  return last?.[1] === text.length ? text.slice(0, last[0]) : text;
}

/**
 * Cuts `output` to its own cap, and further if need be, so that the JSON is whole and fits. It is
 * redacted first, since JSON's escapes on top of the program's own would hide a secret.
 */
export function encodeResult(
  result: SessionResult,
  caps: { readonly output: number; readonly total: number },
  secrets: readonly string[],
): Pick<Outcome, "output" | "truncated" | "format" | "redacted" | "warnings"> {
  const redactor = createRedactor(secrets);
  const prompt = redactor.text(result.prompt);
  let output = cut(result.output, caps.output);
  for (;;) {
    const truncated = output.length < result.output.length;
    if (truncated) output = withoutCutSecret(output, secrets);
    const json = utf8(JSON.stringify({ ...result, output: redactor.text(output), prompt }));
    if (json.length <= caps.total || output === "") {
      const whole = json.length <= caps.total;
      return {
        output: json.subarray(0, caps.total),
        truncated: truncated || !whole,
        format: "json",
        redacted: redactor.hit,
        warnings: replacedBytes(output),
      };
    }
    // Escaping makes a byte at most six.
    output = cut(output, utf8(output).length - Math.ceil((json.length - caps.total) / 6));
  }
}
