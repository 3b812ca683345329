/** The operator's files and the evidence root. */
import { ToolCladError } from "../../core/errors.ts";
import { ensureEvidenceRoot, evidenceRoot } from "../../evidence/root.ts";
import { loadSigner } from "../../evidence/signatures.ts";
import { newScanId } from "../../pipeline/context.ts";
import { platform } from "../../platform/mod.ts";
import { makeScratch } from "../../process/scratch.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import type { Project } from "../../project/types.ts";
import { scarceRoom } from "./disk.ts";
import type { Findings } from "./findings.ts";

async function checkEvidence({ config }: Project, findings: Findings): Promise<void> {
  await findings.attempt("evidence", async () => {
    const root = evidenceRoot(config);
    ensureEvidenceRoot(root);
    const scratch = makeScratch(root, newScanId());
    const room = await scarceRoom(scratch.dir).finally(scratch.remove);
    if (room !== undefined) {
      const fix = "run toolclad evidence prune, or set [evidence] max_bytes for a server";
      findings.add(
        "evidence",
        "warning",
        `the disk of ${root} is nearly full, with ${room} left; ${fix}`,
      );
    }
    if (config.evidence?.signing_key) await loadSigner(config.evidence.signing_key);
    findings.pass("evidence", `kept in ${root}`);
  });
}

/** Asking for any secret reads the whole file and checks its mode. */
function readSecretsFile(project: Project): void {
  try {
    project.secret("any");
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError && thrown.code === "missing_secret")) throw thrown;
  }
}

/** The loaders refuse a world-writable file of rules. These are the paths that they let pass. */
function checkModes({ project, policyFolder, manifests }: Snapshot, findings: Findings): void {
  const paths = [project.root, project.dir, policyFolder?.dir, ...manifests.keys()];
  const open = paths.filter((path) => path && (platform.files.stat(path)?.mode ?? 0) & 0o002);
  for (const path of open) {
    const message = `${path} is world-writable, so any user can change what runs; chmod o-w it`;
    findings.add("modes", "warning", message);
  }
  if (open.length === 0) findings.pass("modes", "no manifest or project folder is world-writable");
}

function checkRuntimePaths({ config }: Project, findings: Findings): void {
  for (const key of ["path", "sandbox_read"] as const) {
    for (const path of config.runtime?.[key] ?? []) {
      if (platform.files.stat(path)) continue;
      findings.add("config", "warning", `[runtime] ${key} names ${path}, which does not exist`);
    }
  }
}

function checkLoading(
  { project, policyFolder, manifests, failures }: Snapshot,
  findings: Findings,
): void {
  for (const { file, error } of failures) {
    const check = file === project.scopeFile
      ? "scope"
      : file === policyFolder?.dir
      ? "policies"
      : "manifests";
    const named = check !== "manifests" || error.message.includes(file);
    findings.add(check, "problem", named ? error.message : `${file}: ${error.message}`);
  }
  findings.pass("config", project.configFile ?? "no toolclad.toml; the defaults apply");
  findings.pass("scope", project.scopeFile ?? "no scope file, and no tool needs one");
  findings.pass("policies", policyFolder?.dir ?? "no Cedar policies; the default gate decides");
  if (manifests.size > 0) findings.pass("manifests", `${manifests.size} in ${project.dir}`);
  else if (failures.length === 0) {
    findings.add("manifests", "warning", `none in ${project.dir}; toolclad add installs some`);
  }
}

export async function checkProject(snapshot: Snapshot, findings: Findings): Promise<void> {
  const { project } = snapshot;
  await findings.attempt("config", () => checkRuntimePaths(project, findings));
  checkLoading(snapshot, findings);
  await checkEvidence(project, findings);
  await findings.attempt("secrets", () => readSecretsFile(project));
  await findings.attempt("modes", () => checkModes(snapshot, findings));
}
