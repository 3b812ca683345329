// deno-lint-ignore-file no-control-regex
import { Rejection } from "../rejection.ts";
import type { ArgSpec } from "./spec.ts";

const METACHARACTER = /[;|&$`(){}[\]<>!\r\n]/;
// Most values are like this, and then need none of the checks but those on the first character.
const PLAINLY_SAFE = /^[\w.,:/=%@+~*?#^-]*$/;

export function refuseNul(text: string): void {
  if (text.includes("\0")) throw new Rejection("must not contain NUL bytes");
}

export function refuseMetacharacters(text: string): void {
  const found = METACHARACTER.exec(text)?.[0];
  if (found === undefined) return;
  throw new Rejection(`must not contain the shell metacharacter ${JSON.stringify(found)}`);
}

/** A lone surrogate has no UTF-8 form, so the program would get other text than was checked. */
export function refuseBrokenUnicode(text: string): void {
  if (/\p{Cs}/u.test(text)) throw new Rejection("must be valid Unicode");
}

/** Refuses a start that the program would read as an option or as a file to load. */
export function checkStart(text: string, spec: ArgSpec): void {
  if (spec.refuseLeadingDash && (text[0] === "-" || text[0] === "+")) {
    throw new Rejection("must not start with '-' or '+'");
  }
  if (spec.refuseLeadingAt && text[0] === "@") {
    throw new Rejection("must not start with '@', which makes this program read a local file");
  }
}

/**
 * The format's checks on every string-derived value, in their order. `unexempt` removes the
 * metacharacters that are part of the type's own grammar.
 */
export function checkHygiene(
  text: string,
  spec: ArgSpec,
  unexempt: (text: string) => string = (all) => all,
): void {
  if (PLAINLY_SAFE.test(text)) return checkStart(text, spec);
  if (/[\x00-\x1f\x7f]/.test(text)) throw new Rejection("must not contain control characters");
  if (/['"\\]/.test(text)) throw new Rejection("must not contain quote or backslash characters");
  if (!spec.whitespace && /[\s\p{White_Space}]/u.test(text)) {
    throw new Rejection("must not contain whitespace");
  }
  checkStart(text, spec);
  refuseMetacharacters(unexempt(text));
  refuseBrokenUnicode(text);
}

/** Those checks in words. */
export function describeHygiene(spec: ArgSpec): string {
  const starts = [...spec.refuseLeadingDash ? "-+" : "", ...spec.refuseLeadingAt ? "@" : ""];
  return `no ${
    spec.whitespace ? "" : "whitespace, "
  }quotes, backslashes or any of ;|&$\`(){}[]<>!` +
    (starts.length > 0 ? `, and not starting with ${starts.join(" or ")}` : "");
}
