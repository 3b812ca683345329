import { ToolCladError } from "./errors.ts";
import { quoted, suggestion } from "./text.ts";

/** An option that was ignored, such as `dry_run` or `sandbox`, would let a call run without a guard. */
export function refuseUnknownOptions(
  options: object,
  known: readonly string[],
  taker: string,
): void {
  checkOptions(options, known, taker, (message) => {
    throw new ToolCladError("usage", message);
  });
}

/** Refuses what is likely a known option, misspelt. Any other unknown one is a warning. */
export function checkOptions(
  options: object,
  known: readonly string[],
  taker: string,
  warn: (message: string) => void = (message) => console.warn(`warning: ${message}`),
): void {
  for (const name of Object.keys(options).filter((name) => !known.includes(name))) {
    // Whatever speaks of signatures was meant to demand them.
    const meant = /sign(?!al)/i.test(name) && known.includes("requireSignatures")
      ? "requireSignatures"
      : name;
    const hint = suggestion(meant, known);
    const message = `${taker} has no option ${quoted(name)}; ${
      hint ?? `it takes ${known.join(", ")}`
    }`;
    if (hint) throw new ToolCladError("usage", message);
    warn(message);
  }
}
