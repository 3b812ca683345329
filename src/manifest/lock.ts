import { placeholderNames, splitPlaceholders } from "../core/template/placeholders.ts";
import { quoted, suggestion } from "../core/text.ts";
import type { Report } from "../core/toml/source.ts";

/** Checks `[tool] lock`. A placeholder that named nothing would make every call share one lock. */
export function checkLock(
  lock: string | undefined,
  args: ReadonlyMap<string, unknown>,
  report: Report,
): void {
  const at = ["tool", "lock"];
  if (lock?.trim() === "") report(at, "'tool.lock' is empty", 'name it, as in "unit-{unit}"');
  for (const name of placeholderNames(splitPlaceholders(lock ?? ""))) {
    if (args.has(name)) continue;
    const help = suggestion(name, args.keys()) ?? "a lock may use only the tool's own arguments";
    report(at, `'tool.lock' uses ${quoted(name)}, which is no argument`, help);
  }
}
