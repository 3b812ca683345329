/** What this host and project can do. No tool is run and no server is contacted. */
import { toolsFolder } from "../../project/manifest_files.ts";
import type { SnapshotOptions } from "../../project/snapshot.ts";
import { readSnapshot } from "../load_folder.ts";
import { type Finding, Findings } from "./findings.ts";
import { checkHost } from "./host.ts";
import { checkProject } from "./project.ts";
import { checkTool } from "./tool.ts";

export interface Diagnosis {
  /** Whether every tool can run. */
  readonly ok: boolean;
  /** Problems come last, where a terminal leaves them in view. */
  readonly findings: readonly Finding[];
}

const ORDER = ["ok", "warning", "problem"];

export async function diagnose(dir: string, options: SnapshotOptions): Promise<Diagnosis> {
  const findings = new Findings();
  const snapshot = await findings.attempt("config", () => readSnapshot(toolsFolder(dir), options));
  if (snapshot) {
    for (const { contract } of snapshot.manifests.values()) {
      await checkTool(contract, snapshot, findings);
    }
    await checkProject(snapshot, findings);
    findings.pass("programs", "none is missing");
    findings.pass("roots", "none is unbound");
    findings.pass("secrets", "none is missing");
  }
  await checkHost(findings);
  const all = findings.all().sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  return { ok: all.every(({ status }) => status !== "problem"), findings: all };
}
