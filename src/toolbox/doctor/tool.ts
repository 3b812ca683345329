/** Whether one tool could run, asked of the same code that a call goes through. */
import type { ToolNeeds } from "../../backends/backend.ts";
import { allArgs } from "../../core/args/spec.ts";
import { own } from "../../core/data.ts";
import { programPath, secretsOf } from "../../core/template/command.ts";
import { evidenceRoot } from "../../evidence/root.ts";
import { fetchSecrets } from "../../project/fetch_secret.ts";
import { type Contract, partsOf } from "../../manifest/contract.ts";
import { guardsFor, isHeldToTargets, rootsOf } from "../../pipeline/confinement.ts";
import { makeHome } from "../../process/command_line.ts";
import { limitPrefix } from "../../process/limits.ts";
import { findProgram, resolveProgram } from "../../process/program.ts";
import { workingBubblewrap } from "../../process/sandbox/bubblewrap.ts";
import type { LaunchGuards } from "../../process/sandbox/confinement.ts";
import { layOut } from "../../process/sandbox/layout.ts";
import { DEFAULT_ROOT, rootPath } from "../../project/roots.ts";
import { programPlaces, type Snapshot } from "../../project/snapshot.ts";
import type { Findings } from "./findings.ts";
import { checkHolding } from "./network.ts";

function rootsNeeded(contract: Contract, { roots }: Snapshot): string[] {
  const ofArgs = contract.operations.flatMap(allArgs)
    .flatMap(({ type, definition: { root, kind } }) =>
      root ?? (kind && type === "path" ? DEFAULT_ROOT : [])
    );
  return [...new Set([...contract.operations.flatMap((one) => rootsOf(one, roots)), ...ofArgs])];
}

/** What every call of a tool needs, whatever its arguments. */
function needsOf({ backend, spec, command }: Contract, { project }: Snapshot): ToolNeeds {
  const isInstalled = (name: string): boolean =>
    findProgram(name, programPlaces(project)) !== undefined;
  const needs = backend.needs?.(spec, Reflect.get(project.config, backend.name), isInstalled);
  const secrets = secretsOf(command);
  const helpers = command?.pipe?.map(programPath) ?? [];
  return { program: command && programPath(command), helpers, secrets, ...needs };
}

async function trySandbox(
  contract: Contract,
  snapshot: Snapshot,
  program: string,
  warn: (message: string) => void,
): Promise<LaunchGuards> {
  const { project } = snapshot;
  const { extraPath } = programPlaces(project);
  let confinement: LaunchGuards["confinement"];
  for (const operation of contract.operations) {
    const guards = guardsFor(operation, { values: {} }, snapshot, evidenceRoot(project.config));
    if (guards.home !== undefined) makeHome(guards.home);
    if (!guards.confinement) continue;
    confinement = guards.confinement;
    await workingBubblewrap();
    layOut(confinement, { program, extraPath, own: [] }).release();
    if (isHeldToTargets(operation, snapshot)) {
      (await checkHolding(operation, snapshot)).forEach(warn);
    }
  }
  return { confinement };
}

export async function checkTool(
  contract: Contract,
  snapshot: Snapshot,
  findings: Findings,
): Promise<void> {
  for (const part of partsOf(contract)) await checkPart(part, snapshot, findings);
}

async function checkPart(
  contract: Contract,
  snapshot: Snapshot,
  findings: Findings,
): Promise<void> {
  const { project } = snapshot;
  const { name: whole, limits, lasting_home } = contract.manifest.tool;
  const { floors } = contract;
  const { name } = contract.parent ? contract.operations[0]! : contract.manifest.tool;
  const places = programPlaces(project);
  const isScoped = contract.operations.flatMap(allArgs).some((arg) => arg.definition.scope_check);
  if (isScoped && !project.scopeFile) {
    const fix = "list the allowed targets in scope/scope.toml, or set TOOLCLAD_SCOPE_FILE";
    findings.add("scope", "problem", `scope_check needs a scope file: ${fix}`, name);
  }
  const needs = await findings.attempt("programs", () => needsOf(contract, snapshot), name) ?? {};
  if (needs.fault) findings.add(needs.fault.check, needs.fault.status, needs.fault.message, name);
  for (const secret of needs.secrets ?? []) {
    await findings.attempt(
      "secrets",
      () => fetchSecrets([secret], project).then(() => project.secret(secret)),
      name,
    );
  }
  if (lasting_home && own(project.config.runtime?.homes, whole) === undefined) {
    const message =
      "it asks for a lasting home, and has none; grant a folder under [runtime.homes]";
    findings.add("sandbox", "warning", message, name);
  }
  let rootsBound = true;
  for (const root of rootsNeeded(contract, snapshot)) {
    const path = await findings.attempt("roots", () => rootPath(snapshot.roots, root), name);
    rootsBound &&= path !== undefined;
  }
  const program = await findings.attempt("programs", () => {
    for (const helper of needs.helpers ?? []) resolveProgram(helper, places);
    return needs.program && resolveProgram(needs.program, places);
  }, name);
  if (program === undefined) return;
  await findings.attempt("limits", () => limitPrefix(limits), name);
  if (!rootsBound) return;
  const sandboxed = await findings.attempt(
    "sandbox",
    () =>
      trySandbox(
        contract,
        snapshot,
        program,
        (message) => findings.add("network", "warning", message, name),
      ),
    name,
  );
  if (sandboxed && floors) {
    const { checkPrograms } = await import("../../process/version.ts");
    await findings.attempt(
      "programs",
      () => checkPrograms({ ...places, limits, floors, ...sandboxed }),
      name,
    );
  }
}
