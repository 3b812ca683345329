/** How what came of a case differs from what it expects. */
import { isTable, own } from "../../core/data.ts";
import type { Envelope } from "../../core/envelope.ts";
import { type Case, SENT_KEYS } from "./keys.ts";
import type { Played } from "./play.ts";

export interface Difference {
  /** The key of the case. */
  readonly key: string;
  readonly message: string;
}

const LONGEST_SHOWN = 400;

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}...` : text;
}

function mismatch(at: string, expected: unknown, actual: unknown): string {
  return `${at}: expected ${shown(expected)}, but got ${shown(actual)}`;
}

/** The first place where two JSON values differ. The order of a table's keys does not count. */
function firstDifference(
  at: string,
  expected: unknown,
  actual: unknown,
): string | undefined {
  let pairs: [string, unknown, unknown][];
  if (Array.isArray(expected) && Array.isArray(actual)) {
    const longer = expected.length > actual.length ? expected : actual;
    pairs = longer.map((_, index) => [`${at}[${index}]`, expected[index], actual[index]]);
  } else if (isTable(expected) && isTable(actual)) {
    const keys = Object.keys({ ...expected, ...actual });
    pairs = keys.map((key) => [`${at}.${key}`, own(expected, key), own(actual, key)]);
  } else return expected === actual ? undefined : mismatch(at, expected, actual);
  for (const pair of pairs) {
    const found = firstDifference(...pair);
    if (found) return found;
  }
  return undefined;
}

function inEnvelope(test: Case, envelope: Envelope): Record<string, string | false | undefined> {
  const { status = "success", error, warnings = [], results } = test;
  const warned = envelope.warnings ?? [];
  if (envelope.status !== status) {
    const why = envelope.error ? ` (${envelope.error})` : "";
    return { status: mismatch("status", status, envelope.status) + why };
  }
  const expected = typeof results === "string" ? JSON.parse(results) : results;
  return {
    error: error !== undefined && !envelope.error?.includes(error) &&
      mismatch("error", error, envelope.error),
    warnings:
      (warned.length !== warnings.length || warnings.some((t, i) => !warned[i]!.includes(t))) &&
      mismatch("warnings", warnings, warned),
    results: results !== undefined && firstDifference("results", expected, envelope.results),
  };
}

export function differences(test: Case, played: Played): Difference[] {
  const { refused } = test;
  if ("refusal" in played) {
    if (refused !== undefined && played.refusal.includes(refused)) return [];
    const wanted = refused === undefined ? "no refusal" : `a refusal with ${shown(refused)}`;
    return [{ key: "refused", message: `expected ${wanted}, but got: ${played.refusal}` }];
  }
  if (refused !== undefined) {
    return [{
      key: "refused",
      message: `expected a refusal, but this would run: ${played.sent.command}`,
    }];
  }
  const sent = Object.keys(SENT_KEYS).filter((key) => key in test).map((key) => {
    const [expected, actual] = [test, played.sent].map((side) => Reflect.get(side, key));
    const found = firstDifference(key, expected, actual);
    return [key, found && Array.isArray(actual) ? `${found}, in ${shown(actual)}` : found];
  });
  const results = played.envelope ? Object.entries(inEnvelope(test, played.envelope)) : [];
  return [...sent, ...results].flatMap(([key, message]) => message ? [{ key: key!, message }] : []);
}
