/** Whether one tool could run, asked of the same code that a call goes through. */
import { own } from "../../core/data.ts";
import { quoted } from "../../core/text.ts";
import { evidenceRoot } from "../../evidence/root.ts";
import { allArgs, type Contract } from "../../manifest/contract.ts";
import { confinementFor } from "../../pipeline/confinement.ts";
import type { ProgramPlaces } from "../../process/launch.ts";
import { limitPrefix } from "../../process/limits.ts";
import { resolveProgram } from "../../process/program.ts";
import { workingBubblewrap } from "../../process/sandbox/bubblewrap.ts";
import { layOut } from "../../process/sandbox/layout.ts";
import { rootPath } from "../../project/roots.ts";
import type { Setting } from "../../project/snapshot.ts";
import type { Findings } from "./findings.ts";
import { programNeeded, rootsNeeded, secretsNeeded } from "./needs.ts";

async function trySandbox(
  contract: Contract,
  setting: Setting,
  program: string,
  { extraPath }: ProgramPlaces,
): Promise<void> {
  const confinement = confinementFor(contract, {}, setting, evidenceRoot(setting.project.config));
  if (!confinement) return;
  await workingBubblewrap();
  layOut(confinement, { program, extraPath, own: [] }).release();
}

/** Faults that the manifest and the operator's files show without trying anything. */
function checkDeclarations(contract: Contract, { project }: Setting, findings: Findings): void {
  const { tool: { name }, mcp, session } = contract.manifest;
  if (
    !project.scopeFile &&
    contract.operations.flatMap(allArgs).some(({ definition }) => definition.scope_check)
  ) {
    const fix = "list the allowed targets in scope/scope.toml, or set TOOLCLAD_SCOPE_FILE";
    findings.add("scope", "problem", `scope_check needs a scope file: ${fix}`, name);
  }
  if (mcp && !own(project.config.mcp?.servers, mcp.server)) {
    const message = `the server ${quoted(mcp.server)} is not declared, so calls are only ` +
      `previewed: add [mcp.servers.${mcp.server}] to toolclad.toml`;
    findings.add("mcp", "problem", message, name);
  }
  if (session?.child_detection) {
    const message = "[session.child_detection] is refused at each call; remove that table";
    findings.add("manifests", "problem", message, name);
  }
  if (contract.backend === "callback") {
    const message = "a callback tool runs only from the library, which must give it a handler";
    findings.add("manifests", "warning", message, name);
  }
}

export async function checkTool(
  contract: Contract,
  setting: Setting,
  findings: Findings,
): Promise<void> {
  const { project } = setting;
  const { tool: { name, limits }, mcp } = contract.manifest;
  const server = mcp && own(project.config.mcp?.servers, mcp.server);
  const places = { projectRoot: project.root, extraPath: project.config.runtime?.path ?? [] };
  checkDeclarations(contract, setting, findings);
  for (const secret of secretsNeeded(contract, server)) {
    await findings.attempt("secrets", () => project.secret(secret), name);
  }
  let rootsBound = true;
  for (const root of rootsNeeded(contract, setting)) {
    const path = await findings.attempt("roots", () => rootPath(setting.roots, root), name);
    rootsBound &&= path !== undefined;
  }
  const program = await findings.attempt("programs", () => {
    if (contract.backend === "session") resolveProgram("script", places);
    const needed = programNeeded(contract, server, setting, places);
    return needed && resolveProgram(needed, places);
  }, name);
  if (program === undefined) return;
  await findings.attempt("limits", () => limitPrefix(limits), name);
  if (rootsBound) {
    await findings.attempt("sandbox", () => trySandbox(contract, setting, program, places), name);
  }
}
