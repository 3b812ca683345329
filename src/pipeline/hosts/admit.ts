/** Which hosts a call is for, and whether its tool can be held to its contract there. */
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { type HostGrant, inventoryOf } from "../../hosts/inventory.ts";
import type { Operation } from "../../manifest/contract.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import { isConfined } from "../confinement.ts";
import type { CallContext } from "../context.ts";

/** The configuration can lift its own demand, but not that of a flag. */
function isExemptOnHosts(operation: Operation, { project, options }: Snapshot): boolean {
  const globs = options.sandbox ? [] : project.config.ssh?.sandbox_exempt ?? [];
  return globs.some((glob) => inventoryOf(project).matches(glob, operation));
}

/** Why a tool cannot run on any host, whatever has been granted. */
export function whyNotOnHosts(operation: Operation, snapshot: Snapshot): ToolCladError | undefined {
  const { backend, spec, tool } = operation;
  const name = quoted(operation.name);
  if (!backend.runsOnHosts) {
    const message = `${name} cannot run on a host: only a [command] tool can; call it without 'on'`;
    return new ToolCladError("not_executable", message);
  }
  const cannot = (what: string, fix: string): ToolCladError =>
    new ToolCladError(
      "guard_unavailable",
      `${name} ${what}, which cannot be held on a host; ${fix}`,
    );
  if (tool.sandbox !== undefined) {
    return cannot("asks for [tool.sandbox]", "run it here, or remove that table from a copy of it");
  }
  if (isConfined(operation, snapshot) && !isExemptOnHosts(operation, snapshot)) {
    const fix = snapshot.options.sandbox
      ? "call it without --sandbox (the sandbox option in the library)"
      : "to let the remote account be its boundary, list it in sandbox_exempt under [ssh]";
    return cannot("must run in a sandbox", fix);
  }
  if (!spec.command?.slots.has("_evidence_dir")) return undefined;
  return cannot("uses {_evidence_dir}", "have it write to {_output_file}, which is brought back");
}

export function admitHosts(
  operation: Operation,
  snapshot: Snapshot,
  context: CallContext,
): HostGrant[] {
  const inventory = inventoryOf(snapshot.project);
  const hosts = inventory.select(context.on, operation);
  for (const { name } of hosts) context.hosts.add(name);
  const grants = inventory.admit(operation, hosts);
  const refusal = whyNotOnHosts(operation, snapshot);
  if (refusal) throw refusal;
  return grants;
}
