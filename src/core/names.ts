import { quoted } from "./text.ts";
import type { KeyPath, Report } from "./toml/source.ts";

/** The name of a tool, a command, an argument or a root. It may become part of a file's name. */
export function checkName(what: string, name: string, at: KeyPath, report: Report): void {
  if (/^[A-Za-z0-9][\w.-]{0,127}$/.test(name)) return;
  const help =
    "use up to 128 ASCII letters, digits, '_', '-' and '.', starting with a letter or digit";
  report(at, `${quoted(name)} is not a valid ${what} name`, help);
}

/** The environment variable for a name, such as `TOOLCLAD_SECRET_API_KEY` for the secret `api-key`. */
export function variableFor(kind: "ARG" | "PROGRAM" | "SECRET", name: string): string {
  return `TOOLCLAD_${kind}_${name.toUpperCase().replace(/\W/g, "_")}`;
}
