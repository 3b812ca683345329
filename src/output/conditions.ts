/** `fail_when` and `warn_when`: what a manifest knows about its program's ways of going wrong. */
import { messageOf } from "../core/errors.ts";
import { compilePattern } from "../core/pattern.ts";
import type { Report } from "../core/toml/source.ts";
import type { ConditionSection, OutputSection } from "./keys.ts";
import { compileQuery, isTruthy } from "./select.ts";

const SUBJECTS = ["stdout", "stderr", "results"] as const;
export type Subject = typeof SUBJECTS[number];

export interface Condition {
  readonly key: "fail_when" | "warn_when";
  readonly subject: Subject;
  readonly message: string;
  /** Takes the text of a stream, or the parsed output. */
  holds(value: unknown): boolean;
}

export const QUERY_HELP =
  'a name such as "@addr" or "#text" goes in double quotes, and a number in backticks';

function compileTest(subject: Subject, source: string): Condition["holds"] {
  if (subject !== "results") {
    const pattern = compilePattern(source);
    return (text) =>
      pattern.occursIn(text as string) ||
      // A line that ends in CR LF has ended for `$` too.
      (text as string).includes("\r\n") &&
        pattern.occursIn((text as string).replaceAll("\r\n", "\n"));
  }
  const query = compileQuery(source);
  return (results) => isTruthy(query(results));
}

function compileOne(
  key: Condition["key"],
  entry: ConditionSection,
  index: number,
  report: Report,
): Condition[] {
  const path = ["output", key, String(index)];
  const given = SUBJECTS.filter((subject) => entry[subject] !== undefined);
  const [subject] = given;
  if (subject === undefined || given.length > 1) {
    const help = `write one [[output.${key}]] for each sign`;
    report(path, `'output.${key}' takes exactly one of stdout, stderr and results`, help);
    return [];
  }
  try {
    return [{ key, subject, message: entry.message, holds: compileTest(subject, entry[subject]!) }];
  } catch (error) {
    const [kind, help] = subject === "results"
      ? ["valid JMESPath", QUERY_HELP]
      : ["a valid pattern", "patterns use RE2 syntax"];
    const fault = `'output.${key}.${subject}' is not ${kind}: ${messageOf(error)}`;
    report([...path, subject], fault, help);
    return [];
  }
}

/** The failures and then the warnings, each in the manifest's order. */
export function compileConditions(section: OutputSection | undefined, report: Report): Condition[] {
  return (["fail_when", "warn_when"] as const).flatMap((key) =>
    (section?.[key] ?? []).flatMap((entry, index) => compileOne(key, entry, index, report))
  );
}

/** The places in the list of those conditions on `subject` that hold. Plain data, for a worker. */
export function holding(all: readonly Condition[], subject: Subject, value: unknown): number[] {
  return all.flatMap((condition, index) => {
    try {
      return condition.subject === subject && condition.holds(value) ? [index] : [];
    } catch (error) {
      throw new Error(`${condition.key} could not be checked: ${messageOf(error).slice(0, 300)}`);
    }
  });
}
