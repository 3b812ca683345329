/** After a wait, a call is held to the files as they now are. */
import { itemsOf, own, type Table } from "../core/data.ts";
import { PolicyGateError, ToolCladError } from "../core/errors.ts";
import type { Resolver } from "../core/net/destination.ts";
import { visible } from "../core/text.ts";
import type { Contract } from "../manifest/contract.ts";
import { dirname } from "../platform/path.ts";
import { discoverProject, isFileLike } from "../project/discover.ts";
import { readSource } from "../project/files.ts";
import { projectOfFolder } from "../project/manifest_files.ts";
import {
  programPlaces,
  rulePaths,
  type Snapshot,
  snapshotOf,
  withManifests,
} from "../project/snapshot.ts";
import { stampOf } from "../project/watch.ts";
import { verifierFor } from "../signing/required.ts";
import type { Check, Ruling } from "./authorize.ts";
import { dryRunOf } from "./describe.ts";
import type { CallPlan } from "./plan.ts";

/** The parts of a dry run, by what an approver would call them. */
const PARTS: Table<string> = {
  hosts: "its hosts, or what it would run on them",
  resolvedArgs: "what its arguments lead to",
  confinement: "its confinement",
  cwd: "its folder",
  env: "its environment",
  places: "where its programs are found",
};

function changed(what: string): ToolCladError {
  const fix = "call again; if the files were edited, reload them first";
  return new PolicyGateError(`while the call waited, ${what}, so it was not run; ${fix}`);
}

/** Notes the state of the files that govern a plan. The function says whether they have changed. */
export function watchFiles({ snapshot, operation: { contract } }: CallPlan): () => boolean {
  const own = itemsOf(contract.source.file).flatMap((file) => [file, `${file}.sig`]);
  const paths = [...own, ...rulePaths(snapshot, [contract])];
  const before = stampOf(paths);
  return () => stampOf(paths) !== before;
}

function requireSameManifest({ source: { file, text }, customTypes }: Contract): void {
  if (file === undefined) return;
  if (!isFileLike(file)) throw changed(`its manifest ${visible(file)} was removed`);
  if (readSource(file, "invalid_manifest").text !== text) throw changed("its manifest changed");
  const { types } = projectOfFolder(dirname(file));
  for (const [name, type] of Object.entries(customTypes)) {
    if (JSON.stringify(own(types, name)) !== JSON.stringify(type)) {
      throw changed(`the type '${name}' changed`);
    }
  }
}

/** The operator's files, read again for this call alone. */
async function reread(before: Snapshot, contract: Contract): Promise<Snapshot> {
  requireSameManifest(contract);
  const project = discoverProject(before.project.dir);
  const { configFile } = before.project;
  if (configFile !== undefined && project.configFile !== configFile) {
    throw changed(`${visible(configFile)} was removed or replaced`);
  }
  (await verifierFor(project, before.options))?.check(contract);
  return withManifests(
    snapshotOf(project, before.options, before),
    before.manifests,
    before.failures,
  );
}

/** A name with several addresses keeps the one that was approved, for as long as it has it. */
function preferring({ args }: CallPlan, snapshot: Snapshot): Snapshot {
  const approved = [...args.addresses.values()].flat();
  const rank = (address: string): number => Number(!approved.includes(address));
  const resolver: Resolver = async (host) =>
    [...await snapshot.resolver(host)].sort((a, b) => rank(a) - rank(b));
  return { ...snapshot, resolver };
}

/** What differs between two plans of one call, if anything does. */
function difference(before: Ruling, after: Ruling): string | undefined {
  const [old, now] = [before, after].map(({ plan }): Table<unknown> => {
    const { confinement, ...rest } = dryRunOf(plan, { decision: "allow" });
    // A name may have other addresses after a wait, and they have passed the same checks.
    const places = programPlaces(plan.snapshot.project);
    return {
      ...rest,
      confinement: { ...confinement, names: undefined },
      places,
      fingerprint: undefined,
    };
  });
  const key = [...Object.keys(PARTS), ...Object.keys({ ...old, ...now })]
    .find((key) => JSON.stringify(old![key]) !== JSON.stringify(now![key]));
  return key && (own(PARTS, key) ?? "what it would run");
}

/** `latest` is the toolbox's snapshot. With `fromDisk`, even that is not taken to be current. */
export async function recheck(
  before: Ruling,
  check: Check,
  latest: Snapshot,
  fromDisk: boolean,
): Promise<Ruling> {
  const { plan } = before;
  const { name, contract } = plan.operation;
  const operation = latest === plan.snapshot ? plan.operation : latest.operations.get(name);
  if (!operation) throw changed("its manifest was removed");
  if (operation.source.text !== contract.source.text) throw changed("its manifest changed");
  let after: Ruling;
  try {
    const snapshot = fromDisk
      ? await reread(latest, operation.contract.parent?.contract ?? operation.contract)
      : latest;
    after = await check(operation, preferring(plan, snapshot));
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError) || thrown instanceof PolicyGateError) throw thrown;
    const message =
      `while the call waited, something changed, and it is now refused: ${thrown.message}`;
    throw new ToolCladError(thrown.code, message, thrown.problems);
  }
  const what = difference(before, after);
  if (what) throw changed(`${what} changed`);
  return after;
}
