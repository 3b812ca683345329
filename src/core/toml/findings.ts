import { lazy } from "../data.ts";
import type { ErrorCode, Problem } from "../errors.ts";
import { refusal } from "../problems.ts";
import { keyLocator } from "./locate.ts";
import type { KeyPath, Report, Source } from "./source.ts";

/** Makes problems that point at keys of one document. */
export function problemMaker(
  source: Source,
): (...fault: Parameters<Report>) => Problem {
  const lines = lazy(() => source.text.replace(/^\ufeff/, "").split(/\r\n?|\n/));
  const locator = lazy(() => keyLocator(lines()));
  return (path, message, help, kind) => {
    const line = locator()(path);
    const excerpt = line === undefined ? undefined : lines()[line - 1]?.trim().slice(0, 200);
    return {
      message,
      help,
      key: path.join("."),
      file: source.file,
      line,
      excerpt,
      ...kind && { kind },
    };
  };
}

/** The errors and warnings of one document. */
export interface Findings {
  readonly error: Report;
  /** An error after which the key holds a stand-in: what follows from that is not reported. */
  readonly reject: Report;
  readonly warn: Report;
  readonly warnings: readonly Problem[];
  /** Throws if there was any error. */
  settle(code: ErrorCode): void;
}

export function collectFindings(source: Source): Findings {
  const problem = problemMaker(source);
  const errors = new Map<string, Problem>();
  const warnings: Problem[] = [];
  const rejected = new Set<string>();
  const error: Report = (path, message, help, kind) => {
    if (path.some((_, index) => rejected.has(path.slice(0, index + 1).join("\0")))) return;
    errors.set(`${path.join("\0")}\n${message}`, problem(path, message, help, kind));
  };
  return {
    error,
    reject(path, ...rest) {
      error(path, ...rest);
      rejected.add(path.join("\0"));
    },
    warn(path, message, help, kind) {
      const isKnown = warnings.some((known) =>
        known.message === message && known.key === path.join(".")
      );
      if (!isKnown) warnings.push(problem(path, message, help, kind));
    },
    warnings,
    settle(code) {
      if (errors.size === 0) return;
      throw refusal(code, [...errors.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
    },
  };
}

/** The same findings, for a part of the document that names its keys by other paths. */
export function relocated(findings: Findings, place: (path: KeyPath) => KeyPath): Findings {
  const moved = (report: Report): Report => (path, ...rest) => report(place(path), ...rest);
  const { error, reject, warn } = findings;
  return { ...findings, error: moved(error), reject: moved(reject), warn: moved(warn) };
}
