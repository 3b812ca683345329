import { placeholderNames, splitPlaceholders } from "../core/template/placeholders.ts";
import type { Report } from "../core/toml/source.ts";

export const RAW_MARKS_FOLDER = ".running";
export const LOCKS_FOLDER = ".locks";
export const BUNDLE_FILE = "bundle.json";

/** What an evidence root or a bundle holds of toolclad's own, where no output may lie. */
export const RESERVED_NAMES: readonly string[] = [
  "ledger",
  "approvals",
  RAW_MARKS_FOLDER,
  LOCKS_FOLDER,
  BUNDLE_FILE,
];

/** What can be known of `output_dir` before the evidence root is. */
export function checkOutputDir(template: string | undefined, report: Report): void {
  if (template === undefined) return;
  const at = ["tool", "evidence", "output_dir"];
  const help = 'write output_dir = "{evidence_dir}/{scan_id}-name"';
  for (const name of placeholderNames(splitPlaceholders(template))) {
    if (name !== "evidence_dir" && name !== "scan_id") {
      report(at, `unresolved placeholder '{${name}}'`, help);
    }
  }
  if (template.split(/[/\\]/).includes("..")) {
    report(at, "output_dir must lie inside the evidence root", help);
  }
}
