/** The end of what a running tool has written, redacted. */
import type { Plan } from "../../backends/runner.ts";
import { decodeOutput } from "../../output/decode.ts";
import { stripEscapes } from "../../output/escapes.ts";
import { redactorFor } from "../../output/redact/values.ts";

export interface Source {
  readonly plan: Plan;
  soFar(): { stdout: Uint8Array; stderr: Uint8Array };
}

export interface Tails {
  readonly stdout?: string;
  readonly stderr?: string;
}

/** What is searched for secrets. Its first part is never shown, as it may begin inside one. */
const WINDOW_BYTES = 256 * 1024;
const UNSHOWN_CHARACTERS = 48 * 1024;
const MOST_HOSTS = 4;

function tailOf(bytes: Uint8Array, plan: Plan, characters: number): string {
  const redactor = redactorFor(plan);
  let window = bytes.subarray(-WINDOW_BYTES);
  // Half of a match is no match, so a line is held back until it has ended.
  if (redactor.patterns.length > 0) window = window.subarray(0, window.lastIndexOf(0x0a) + 1);
  const text = redactor.text(stripEscapes(decodeOutput(redactor.bytes(window, true))), true);
  const safe = bytes.length > WINDOW_BYTES ? text.slice(UNSHOWN_CHARACTERS) : text;
  return safe.slice(-characters).replace(/^[\udc00-\udfff]/, "");
}

function tailsOf({ plan, soFar }: Source, characters: number): Tails {
  const tails = Object.entries(soFar()).filter(([name]) => name === "stdout" || name === "stderr")
    .map(([name, bytes]) => [name, tailOf(bytes, plan, characters)]);
  return Object.fromEntries(tails.filter(([, text]) => text !== ""));
}

/** With at most this many characters of each stream. On hosts, of those that started last. */
export function outputSoFar(
  sources: readonly Source[],
  characters: number,
): Tails | { hosts: Record<string, Tails> } | undefined {
  const latest = sources.slice(-MOST_HOSTS);
  const tails = latest
    .map((source) =>
      [
        source.plan.remote?.host.name,
        tailsOf(source, Math.ceil(characters / latest.length)),
      ] as const
    )
    .filter(([, streams]) => Object.keys(streams).length > 0);
  if (tails.length === 0) return undefined;
  return tails[0]![0] === undefined ? tails[0]![1] : { hosts: Object.fromEntries(tails) };
}
