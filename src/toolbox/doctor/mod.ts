/** What this host and project can do. No tool is run, and only hosts that are named are contacted. */
import { inventoryOf } from "../../hosts/inventory.ts";
import { partsOf } from "../../manifest/contract.ts";
import { toolsFolder } from "../../project/manifest_files.ts";
import type { Snapshot, SnapshotOptions } from "../../project/snapshot.ts";
import { readSnapshot } from "../load_folder.ts";
import { type Finding, Findings } from "./findings.ts";
import { checkGrants } from "./grants.ts";
import { checkHost } from "./host.ts";
import { checkProject } from "./project.ts";
import { checkHostPatterns, checkRemote } from "./remote.ts";
import { checkTool } from "./tool.ts";

export interface Diagnosis {
  /** Whether every tool can run. */
  readonly ok: boolean;
  /** Problems come last, where a terminal leaves them in view. */
  readonly findings: readonly Finding[];
}

const ORDER = ["ok", "warning", "problem"];

async function checkHere(snapshot: Snapshot, findings: Findings): Promise<void> {
  const inventory = inventoryOf(snapshot.project);
  for (const { contract } of snapshot.manifests.values()) {
    for (const part of partsOf(contract)) {
      if (part.operations.every((operation) => inventory.isRemoteOnly(operation))) continue;
      await checkTool(part, snapshot, findings);
    }
  }
  await checkProject(snapshot, findings);
  checkGrants(snapshot, findings);
  if (snapshot.project.config.state) {
    await (await import("./state.ts")).checkState(snapshot.project, findings);
  }
  findings.pass("programs", "none is missing");
  findings.pass("roots", "none is unbound");
  findings.pass("secrets", "none is missing");
}

/** With `on`, those hosts are checked in place of this one. */
export async function diagnose(
  dir: string,
  options: SnapshotOptions,
  on?: readonly string[],
  signal?: AbortSignal,
): Promise<Diagnosis> {
  const findings = new Findings();
  const snapshot = await findings.attempt("config", () => readSnapshot(toolsFolder(dir), options));
  if (snapshot && on) {
    const hosts = inventoryOf(snapshot.project).select(on);
    await checkProject(snapshot, findings);
    await checkRemote(snapshot, hosts, findings, signal);
  } else if (snapshot) await checkHere(snapshot, findings);
  if (snapshot) checkHostPatterns(snapshot, findings);
  if (!on) await checkHost(findings);
  const all = findings.all().sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  return { ok: all.every(({ status }) => status !== "problem"), findings: all };
}
