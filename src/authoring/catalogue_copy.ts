/** Copies catalogue manifests into a project, and finds what they still need there. */
import { secretsOf } from "../core/template/command.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";
import { MANIFEST_SUFFIX } from "../project/manifest_files.ts";
import type { Snapshot } from "../project/snapshot.ts";
import { type Finding, Findings } from "../toolbox/doctor/findings.ts";
import { checkTool } from "../toolbox/doctor/tool.ts";
import type { Entry } from "./catalogue.ts";

export interface Copy {
  readonly name: string;
  readonly file: string;
  /** `differs`: something else has that file name, and was left as it is. */
  readonly status: "added" | "unchanged" | "differs";
}

export type Need = Omit<Finding, "status">;

function holds(file: string, text: string): boolean {
  return platform.files.stat(file)?.kind === "file" &&
    new TextDecoder().decode(platform.files.read(file)) === text;
}

export function copyEntry({ name, text }: Entry, dir: string): Copy {
  const file = join(dir, name + MANIFEST_SUFFIX);
  if (platform.files.lstat(file)) {
    return { name, file, status: holds(file, text) ? "unchanged" : "differs" };
  }
  platform.files.makeDir(dir, { recursive: true, mode: 0o755 });
  platform.files.create(file, text, 0o644);
  return { name, file, status: "added" };
}

/** What the operator must still provide before these tools can run, each with its fix. */
export async function needsOf(entries: readonly Entry[], snapshot: Snapshot): Promise<Need[]> {
  const findings = new Findings();
  for (const { name, contract } of entries) {
    await checkTool(contract, snapshot, findings);
    // A program that takes a password has its server and account beside it, as stand-ins.
    if (secretsOf(contract.command).length > 0) {
      const message =
        `set the server and account under [${contract.backend.name}.env] in the manifest`;
      findings.add("config", "warning", message, name);
    }
  }
  return findings.all().map(({ check, message, tools }) => ({ check, message, tools }));
}
