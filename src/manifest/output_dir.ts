import { placeholderNames, splitPlaceholders } from "../core/template/placeholders.ts";
import type { Report } from "../core/toml/source.ts";

/** Folders of the evidence root that hold toolclad's own state. */
export const RESERVED_FOLDERS: readonly string[] = ["ledger", "approvals"];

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
