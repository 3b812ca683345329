/** The types whose values are text. */
import { LIMITS } from "../limits.ts";
import { Rejection } from "../rejection.ts";
import type { ArgType } from "./arg_type.ts";
import { checkHygiene, checkStart, describeHygiene, refuseBrokenUnicode } from "./hygiene.ts";
import type { ArgDefinition } from "./keys.ts";
import { matching } from "./pattern_rule.ts";

const DURATION = /^(?:\d+|(?:\d+h)?(?:\d+m)?(?:\d+s)?(?:\d+ms)?)$/;
const MSF_OPTION = /^(?:set +)?[A-Z][A-Z0-9_]* +\S/;

export const string: ArgType = {
  plainText: true,
  parse(text, spec) {
    checkHygiene(text, spec);
    return text;
  },
  accepts: (spec) => `text${matching(spec)}, with ${describeHygiene(spec)}`,
  schema: () => ({ type: "string" }),
};

export const literalText: ArgType = {
  plainText: true,
  parse(text, spec) {
    const forbidden = spec.definition.multiline ? /[^\P{Cc}\t\r\n]/u : /[^\P{Cc}\t]/u;
    const found = forbidden.exec(text)?.[0];
    if (found === "\n" || found === "\r") throw new Rejection("must be a single line");
    if (found !== undefined) throw new Rejection("must not contain control characters");
    refuseBrokenUnicode(text);
    checkStart(text, spec);
    return text;
  },
  accepts(spec) {
    const { multiline, max_length = LIMITS.valueBytes } = spec.definition;
    const start = spec.refuseLeadingDash ? ", not starting with - or +" : "";
    return `${multiline ? "text" : "one line of text"}${
      matching(spec)
    }, up to ${max_length} bytes${start}`;
  },
  schema: () => ({ type: "string" }),
};

/** How a rooted path is given, in words. */
export function placeInRoot({ root, allow_absolute }: ArgDefinition): string {
  return `relative to the root '${root}'${allow_absolute ? ", or absolute and inside it" : ""}`;
}

export const path: ArgType = {
  parse(text, spec) {
    if (!spec.definition.allow_any_name) checkHygiene(text, spec);
    else if (/[^\P{Cc}\t]|\p{Cs}/u.test(text)) {
      throw new Rejection("must not contain control characters");
    }
    // In a root, a:b is only a name: the program gets the root before it.
    const hasDrive = spec.definition.root ? /^.:[/\\]/.test(text) : text[1] === ":";
    if (!spec.definition.allow_absolute && (text.startsWith("/") || hasDrive)) {
      throw new Rejection("must be a relative path, not an absolute one");
    }
    if (text.split("/").includes("..")) {
      throw new Rejection("must not contain a '..' component (path traversal)");
    }
    return text;
  },
  accepts(spec) {
    const { root, kind = spec.type === "credential_file" ? "file" : undefined } = spec.definition;
    const what = kind ? `the path of an existing ${kind === "dir" ? "folder" : "file"}` : "a path";
    const from = root ? placeInRoot(spec.definition) : "relative";
    const rules = spec.definition.allow_any_name ? "" : `, with ${describeHygiene(spec)}`;
    return `${what}, ${from}, without '..'${rules}`;
  },
  schema: () => ({ type: "string" }),
};

export const duration: ArgType = {
  parse(text, spec) {
    checkHygiene(text, spec);
    if (text === "" || !DURATION.test(text)) throw new Rejection("is not a valid duration");
    return text;
  },
  accepts: () => "seconds, or h, m, s and ms parts in that order, such as 30, 5m or 1h30m",
  schema: () => ({ type: "string", minLength: 1, pattern: DURATION.source }),
};

export const msfOptions: ArgType = {
  parse(text, spec) {
    checkHygiene(text, { ...spec, whitespace: true }, (all) => all.replaceAll(";", ""));
    const options = text.split(";").map((option) => option.trim()).filter(Boolean);
    if (options.length === 0 || !options.every((option) => MSF_OPTION.test(option))) {
      throw new Rejection("is not a list of KEY VALUE options");
    }
    return text;
  },
  accepts: () => "'KEY VALUE' or 'set KEY VALUE' pairs with upper-case keys, separated by ;",
  schema: () => ({ type: "string" }),
};
