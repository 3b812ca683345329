/** Derives a sandbox from what a manifest already says. */
import type { ValidArgs } from "../core/args/resolve.ts";
import { allArgs, type ArgValues } from "../core/args/spec.ts";
import { isNetworkType, isPathType } from "../core/args/types.ts";
import { itemsOf, own } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { inspectsHost } from "../core/programs.ts";
import { stagesOf } from "../core/template/command.ts";
import type { Contract, Operation } from "../manifest/contract.ts";
import { resolve } from "../platform/path.ts";
import type { Confinement, LaunchGuards } from "../process/sandbox/confinement.ts";
import { DEFAULT_ROOT, rootPath } from "../project/roots.ts";
import type { Snapshot } from "../project/snapshot.ts";
import { stateDir } from "../project/state.ts";
import { ruleFilesWithin } from "./rule_files.ts";

export function isConfined({ manifest }: Contract, snapshot: Pick<Snapshot, "sandbox">): boolean {
  return snapshot.sandbox || manifest.tool.sandbox !== undefined;
}

/** The roots that a manifest names. `default` counts if a path argument would use it. */
export function rootsOf({ manifest, args, command }: Contract, bound: Snapshot["roots"]): string[] {
  const fallback = own(bound, DEFAULT_ROOT) && DEFAULT_ROOT;
  const { read = [], write = [] } = manifest.tool.sandbox ?? {};
  const names = [
    ...[...args.values()].map(({ type, definition }) =>
      isPathType(type) && (definition.root ?? fallback)
    ),
    ...[...command?.slots.values() ?? []].map((slot) => slot.kind === "root" && slot.root),
    command?.section.cwd,
    ...read,
    ...write,
  ];
  return [...new Set(names.filter((name) => typeof name === "string"))];
}

function needsNetwork({ manifest, egress, operations }: Contract): boolean {
  const args = operations.flatMap(allArgs);
  return manifest.tool.sandbox?.network ?? (egress || args.some(({ type }) => isNetworkType(type)));
}

/** Files of the caller's that an argument names outside any root. */
function credentialFiles({ args }: Contract, values: ArgValues): string[] {
  return [...args.values()]
    .filter(({ type, definition }) => type === "credential_file" && definition.root === undefined)
    .flatMap(({ name }) => itemsOf(own(values, name)) as string[]);
}

export function confinementFor(
  contract: Contract,
  values: ArgValues,
  snapshot: Snapshot,
  evidenceRoot: string,
): Confinement | undefined {
  if (!isConfined(contract, snapshot)) return undefined;
  const { manifest: { tool }, command } = contract;
  const { project, roots, policyFolder } = snapshot;
  if (tool.inspects_host ?? stagesOf(command).some(({ program }) => inspectsHost(program))) {
    const why = "in a sandbox it would describe the sandbox, not the host";
    throw new ToolCladError(
      "guard_unavailable",
      `'${tool.name}' inspects the host, and ${why}; run it where the sandbox is not required`,
    );
  }
  const real = (
    names: readonly string[],
  ): string[] => [...new Set(names.map((name) => rootPath(roots, name)))];
  const write = real(tool.sandbox?.write ?? []);
  const rules = ruleFilesWithin(write, contract, snapshot);
  const executor = command?.form === "executor" ? [resolve(project.root, command.program)] : [];
  return {
    network: needsNetwork(contract),
    read: real(rootsOf(contract, roots)).filter((dir) => !write.includes(dir)),
    write,
    system: [
      ...project.config.runtime?.sandbox_read ?? [],
      ...executor,
      ...credentialFiles(contract, values),
      ...rules.readOnly,
    ],
    hide: [
      evidenceRoot,
      ...itemsOf(stateDir()),
      ...snapshot.secretFiles(),
      ...itemsOf(policyFolder?.dir),
      ...rules.absent,
    ],
  };
}

export function guardsFor(
  operation: Operation,
  args: Pick<ValidArgs, "values">,
  snapshot: Snapshot,
  evidenceRoot: string,
): LaunchGuards {
  return { confinement: confinementFor(operation.contract, args.values, snapshot, evidenceRoot) };
}
