/** Validates, plans and authorizes each host's part of a call. */
import { untilAborted } from "../../core/async.ts";
import { ToolCladError } from "../../core/errors.ts";
import { remembering } from "../../core/net/destination.ts";
import { inTurns } from "../../hosts/in_turns.ts";
import { type HostGrant, inventoryOf } from "../../hosts/inventory.ts";
import { hostUnavailable } from "../../hosts/ssh/failures.ts";
import type { Operation } from "../../manifest/contract.ts";
import { withoutSystemError } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import type { Ruling } from "../authorize.ts";
import type { CallContext } from "../context.ts";
import { HostSite } from "./site.ts";

/** The stages from validate to authorize, for one place. */
export type Stages = (
  operation: Operation,
  snapshot: Snapshot,
  context: CallContext,
) => Promise<Ruling>;

/** One host's part of a call. */
export interface Child {
  readonly name: string;
  readonly context: CallContext;
  /** With a fault, its paths are only as they were written: it is judged, but never run. */
  readonly ruling: Ruling;
  readonly fault?: ToolCladError | undefined;
}

/** A root, a path under it and that path's last part may each lead somewhere new. */
const MOST_ROUNDS = 6;

/** The same each time that the call is checked, so that two plans of it can be compared. */
function childScanId(parent: string, host: string): string {
  return `${parent.split("-")[0]}-${platform.sha256(`${parent} ${host}`).slice(0, 32)}`;
}

/** Checks a part again with what the host says of its paths, until no guess is left. */
async function settle(child: Child, site: HostSite, check: () => Promise<Ruling>): Promise<Child> {
  const { signal, workplace } = child.context;
  if (!site.disk.guessed) return child;
  try {
    const pool = await workplace.runners.connections();
    return await pool.use(site.grant.host.destination, signal, async (connection) => {
      for (let round = 0; round < MOST_ROUNDS; round++) {
        await untilAborted(site.disk.learn(connection), signal);
        const ruling = await check();
        if (!site.disk.guessed) return { ...child, ruling };
      }
      throw hostUnavailable("its links kept changing while they were followed; call again");
    });
  } catch (thrown) {
    const fault = withoutSystemError(thrown);
    if (signal?.aborted || !(fault instanceof ToolCladError)) throw thrown;
    return { ...child, fault };
  }
}

/** Throws for a fault of the call. A fault of one host is that child's alone. */
export async function checkChildren(
  operation: Operation,
  snapshot: Snapshot,
  parent: CallContext,
  grants: readonly HostGrant[],
  stages: Stages,
): Promise<Child[]> {
  // The gate, the turn and the locks are the parent's to wait for.
  const { workplace, principal, groups, secrets, hosts, signal, dryRun, keepEncoded, watch } =
    parent;
  const shared = {
    workplace,
    principal,
    groups,
    secrets,
    hosts,
    signal,
    dryRun,
    keepEncoded,
    watch,
  };
  const resolver = remembering(snapshot.resolver);
  const unsettled: (() => Promise<Child>)[] = [];
  // All that needs no connection comes first, so that a malformed call makes none.
  for (const grant of grants) {
    const { name } = grant.host;
    const site = new HostSite(grant, parent.scanId, operation, snapshot);
    const context = { ...shared, site, scanId: childScanId(parent.scanId, name) };
    const there = { ...snapshot, resolver, sandbox: false, locate: site.locate };
    const check = (): Promise<Ruling> => stages(operation, there, context);
    const child = { name, context, ruling: await check() };
    unsettled.push(() => settle(child, site, check));
  }
  return await inTurns(unsettled, inventoryOf(snapshot.project).maxConcurrent, (go) => go());
}
