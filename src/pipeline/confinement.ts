/** Derives a sandbox from what a manifest already says. */
import type { ValidArgs } from "../core/args/resolve.ts";
import { allArgs, type ArgSpec, type ArgValues } from "../core/args/spec.ts";
import { isNetworkType, isPathType } from "../core/args/types.ts";
import { itemsOf, mapValues, own, type Table } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { inspectsHost } from "../core/programs.ts";
import { stagesOf } from "../core/template/command.ts";
import { NOWHERE, proxyOnly, type Reach } from "../egress/reach.ts";
import type { Contract, Operation } from "../manifest/contract.ts";
import { isInside, resolve } from "../platform/path.ts";
import type { Confinement, LaunchGuards } from "../process/sandbox/confinement.ts";
import { deniedPaths } from "../project/denied.ts";
import { realForm } from "../project/disk.ts";
import { DEFAULT_ROOT, denyingRoots, rootPath } from "../project/roots.ts";
import type { Snapshot } from "../project/snapshot.ts";
import { stateDir } from "../project/state.ts";
import { ruleFilesWithin } from "./rule_files.ts";

type Rules = Pick<Snapshot, "sandbox" | "project">;

/** One program serves all the commands of a session, so they share one sandbox. */
const standsAlone = ({ backend }: Operation): boolean => backend.mode === "oneshot";

function programArgs(operation: Operation): ArgSpec[] {
  return [...(standsAlone(operation) ? operation : operation.contract).args.values()];
}

/** An exemption names a manifest or one of its commands. It does not undo `[tool.sandbox]`. */
function isExempt(operation: Operation, { sandbox, project }: Rules): boolean {
  const { name, tool, contract } = operation;
  const exempt = project.config.runtime?.sandbox_exempt;
  if (!sandbox || !exempt || tool.sandbox) return false;
  return exempt.includes(contract.manifest.tool.name) ||
    (standsAlone(operation) && exempt.includes(name));
}

export function isConfined(subject: Operation | Contract, rules: Rules): boolean {
  if ("manifest" in subject) return subject.operations.some((one) => isConfined(one, rules));
  return subject.tool.sandbox !== undefined || (rules.sandbox && !isExempt(subject, rules));
}

/** The roots that an operation names. `default` counts if a path argument would use it. */
export function rootsOf(operation: Operation, bound: Snapshot["roots"]): string[] {
  const { tool, spec: { command } } = operation;
  const fallback = own(bound, DEFAULT_ROOT) && DEFAULT_ROOT;
  const { read = [], write = [] } = tool.sandbox ?? {};
  const names = [
    ...programArgs(operation).map(({ type, definition }) =>
      isPathType(type) && (definition.root ?? fallback)
    ),
    ...[...command?.slots.values() ?? []].map((slot) => slot.kind === "root" && slot.root),
    command?.section.cwd,
    ...read,
    ...write,
  ];
  return [...new Set(names.filter((name) => typeof name === "string"))];
}

function needsNetwork(operation: Operation): boolean {
  const { tool, contract: { egress, operations } } = operation;
  const asked = tool.sandbox?.network;
  if (asked !== undefined) return asked !== false;
  return egress || tool.network !== undefined ||
    (standsAlone(operation) ? [operation] : operations).flatMap(allArgs).some(({ type }) =>
      isNetworkType(type)
    );
}

function isHeld(operation: Operation, rules: Rules): boolean {
  const settings = [operation.tool.sandbox?.network, rules.project.config.runtime?.network];
  return settings.includes("targets") && isConfined(operation, rules) && needsNetwork(operation);
}

/** Whether a call starts a program that may reach only what its arguments and manifest name. */
export function isHeldToTargets(operation: Operation, rules: Rules): boolean {
  if (!isHeld(operation, rules)) return false;
  const { backend, spec } = operation;
  if (backend.network === "own_scope") return false;
  const config = Reflect.get(rules.project.config, backend.name);
  return Boolean(spec.command ?? backend.needs?.(spec, config, () => true).program);
}

/** Files of the caller's that an argument names outside any root. */
function credentialFiles(operation: Operation, values: ArgValues): string[] {
  return programArgs(operation)
    .filter(({ type, definition }) => type === "credential_file" && definition.root === undefined)
    .flatMap(({ name }) => itemsOf(own(values, name)) as string[]);
}

/** What a call's arguments add to its confinement. Without a `reach`, a held tool goes nowhere. */
type CallArgs = Pick<ValidArgs, "values"> & { readonly reach?: Reach };

/** The real path of each lasting home that the operator grants, by the manifest's name. */
function homesOf({ root, config }: Snapshot["project"]): Table<string> {
  return mapValues(config.runtime?.homes ?? {}, (path) => realForm(resolve(root, path)));
}

function confinementFor(
  operation: Operation,
  args: CallArgs,
  snapshot: Snapshot,
  { evidenceRoot, home }: { evidenceRoot: string; home: string | undefined },
): Confinement {
  const { name, tool, contract, backend, spec: { command } } = operation;
  const { project, roots, policyFolder } = snapshot;
  if (tool.inspects_host ?? stagesOf(command).some(({ program }) => inspectsHost(program))) {
    const why = "in a sandbox it would describe the sandbox, not the host";
    const fix = tool.sandbox
      ? "remove its [tool.sandbox] table"
      : "run it where the sandbox is not required, or list it in [runtime] sandbox_exempt";
    throw new ToolCladError("guard_unavailable", `'${name}' inspects the host, and ${why}; ${fix}`);
  }
  const real = (
    names: readonly string[],
  ): string[] => [...new Set(names.map((name) => rootPath(roots, name)))];
  const write = [...new Set([...real(tool.sandbox?.write ?? []), ...itemsOf(home)])];
  const read = real(rootsOf(operation, roots)).filter((dir) => !write.includes(dir));
  const visible = [...read, ...write];
  const rules = ruleFilesWithin(write, contract, snapshot);
  const executor = command?.form === "executor" ? [resolve(project.root, command.program)] : [];
  const reach = backend.network === "own_scope" ? proxyOnly() : args.reach ?? NOWHERE;
  return {
    network: needsNetwork(operation),
    ...isHeld(operation, snapshot) && { reach },
    read,
    write,
    system: [
      ...project.config.runtime?.sandbox_read ?? [],
      ...executor,
      ...credentialFiles(operation, args.values),
      ...rules.readOnly,
    ],
    hide: [
      evidenceRoot,
      ...itemsOf(stateDir()),
      ...snapshot.secretFiles(),
      ...itemsOf(policyFolder?.dir),
      ...rules.absent,
      // Another tool obeys the settings that it finds in its home, and may keep tokens there.
      ...Object.values(homesOf(project)).filter((other) =>
        !visible.some((dir) => isInside(other, dir))
      ),
      ...deniedPaths(denyingRoots(roots, snapshot.deny), visible),
    ],
  };
}

export function guardsFor(
  operation: Operation,
  args: CallArgs,
  snapshot: Snapshot,
  evidenceRoot: string,
): LaunchGuards {
  const home = operation.tool.lasting_home
    ? own(homesOf(snapshot.project), operation.contract.manifest.tool.name)
    : undefined;
  if (!isConfined(operation, snapshot)) return { home, exempt: isExempt(operation, snapshot) };
  return { home, confinement: confinementFor(operation, args, snapshot, { evidenceRoot, home }) };
}
