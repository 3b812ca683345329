import { refuseMetacharacters } from "../../core/args/hygiene.ts";
import { Rejection } from "../../core/rejection.ts";
import type { SessionSection } from "./keys.ts";

/** A terminal in line mode silently drops what follows this many bytes. */
export const MAX_LINE_BYTES = 4095;

// Console verbs that run a shell, a script or code of the caller's choosing.
const MSF_ESCAPES =
  /^\s*(irb|pry|shell|sh|bash|zsh|ruby|python\d*|perl|exec|execute|resource|load|loadpath|edit|script|alias)(\s|$)/i;

/** The checks on a line beyond its pattern. Throws a `Rejection`. */
export function checkSessionLine(line: string, session: SessionSection): void {
  if (/[\t\u2028\u2029]/.test(line)) throw new Rejection("must be a single line without tabs");
  const rules = session.interaction.input_sanitize ?? [];
  if (rules.includes("injection")) refuseMetacharacters(line);
  if (rules.includes("psql_meta") && line.includes("\\")) {
    throw new Rejection("must not contain a backslash (psql_meta)");
  }
  if (rules.includes("msf_meta") && (/[;!]/.test(line) || MSF_ESCAPES.test(line))) {
    throw new Rejection("must not contain ; or !, or start a shell or a script (msf_meta)");
  }
}
