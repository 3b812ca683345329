/** Whether each host could run the tools that it has been granted. */
import { rootEntry } from "../../core/args/roots.ts";
import { mapValues, own } from "../../core/data.ts";
import { programPath, secretsOf, stagesOf } from "../../core/template/command.ts";
import { counted, quoted } from "../../core/text.ts";
import { HostDisk } from "../../hosts/disk.ts";
import { inTurns } from "../../hosts/in_turns.ts";
import { destinationText, type Host, inventoryOf } from "../../hosts/inventory.ts";
import { type Needs, rehearse } from "../../hosts/rehearse.ts";
import type { Connection } from "../../hosts/ssh/connection.ts";
import { ConnectionPool } from "../../hosts/ssh/pool.ts";
import type { Operation } from "../../manifest/contract.ts";
import { rootsOf } from "../../pipeline/confinement.ts";
import { whyNotOnHosts } from "../../pipeline/hosts/admit.ts";
import { unboundOn } from "../../pipeline/hosts/site.ts";
import { asRefusal } from "../../platform/as_refusal.ts";
import { rootPath } from "../../project/roots.ts";
import { fetchSecrets } from "../../project/fetch_secret.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import type { Check, Finding, Findings } from "./findings.ts";

type Note = (check: Check, status: Finding["status"], message: string, tool?: string) => void;

async function checkRoots(connection: Connection, { roots }: Host, note: Note): Promise<void> {
  const disk = new HostDisk();
  const bound = Object.entries(roots).map(([name, root]) => [name, rootEntry(root).path] as const);
  if (bound.length === 0) return;
  for (const [, dir] of bound) disk.follow(dir);
  await disk.learn(connection);
  for (const [name, dir] of bound) {
    try {
      note("roots", "ok", `${name} is ${rootPath({ [name]: dir }, name, disk)}`);
    } catch (thrown) {
      note("roots", "problem", asRefusal(thrown).message);
    }
  }
}

/** A script of the project's is sent with each call, so only its shell is looked for. */
function needsOf(
  { spec: { command }, tool, contract }: Operation,
  sudo: boolean,
  { project }: Snapshot,
): Needs {
  const stages = stagesOf(command).map(programPath).map((name) => ({
    argv: [/^[^/].*\//.test(name) ? "/bin/sh" : name],
    successCodes: [0],
  }));
  const env = Object.fromEntries(command!.env.map(([name]) => [name, "x"]));
  const extraPath = project.config.runtime?.path ?? [];
  return { stages, sudo, launch: { env, extraPath, limits: tool.limits, floors: contract.floors } };
}

async function checkTools(
  connection: Connection,
  host: Host,
  snapshot: Snapshot,
  note: Note,
  signal: AbortSignal | undefined,
): Promise<void> {
  const inventory = inventoryOf(snapshot.project);
  const rehearsals = new Map<string, Promise<void>>();
  const bound = { ...snapshot.roots, ...mapValues(host.roots, (root) => rootEntry(root).path) };
  for (const [name, root] of Object.entries(host.roots)) {
    if (rootEntry(root).deny.length === 0 && !own(snapshot.deny, name)) continue;
    const gap =
      "a tool that walks a folder can still read those files, so keep them from the account";
    note(
      "roots",
      "warning",
      `what the root '${name}' denies is refused only as an argument there; ${gap}`,
    );
  }
  const ready = { programs: 0, sudo: 0 };
  for (const operation of snapshot.operations.values()) {
    const grant = inventory.grant(host, operation);
    if (!grant || !operation.backend.runsOnHosts) continue;
    const fault = (check: Check, thrown: unknown): void =>
      note(check, "problem", asRefusal(thrown).message, operation.name);
    const refusal = whyNotOnHosts(operation, snapshot);
    if (refusal) fault("manifests", refusal);
    for (const root of rootsOf(operation, bound)) {
      if (!own(host.roots, root)) fault("roots", unboundOn(host, root));
    }
    const needs = needsOf(operation, grant.sudo, snapshot);
    const key = JSON.stringify(needs);
    if (!rehearsals.has(key)) rehearsals.set(key, rehearse(connection, needs, signal));
    try {
      await rehearsals.get(key);
      const secrets = secretsOf(operation.spec.command);
      await fetchSecrets(secrets, snapshot.project);
      secrets.forEach((name) => snapshot.project.secret(name));
      ready.programs++;
      if (grant.sudo) ready.sudo++;
    } catch (thrown) {
      const { code, message } = asRefusal(thrown);
      const guard = message.startsWith("sudo") ? "sudo" : "limits";
      fault(
        code === "missing_secret" ? "secrets" : code === "guard_unavailable" ? guard : "programs",
        thrown,
      );
    }
  }
  if (ready.programs > 0) note("programs", "ok", `found for ${counted(ready.programs, "tool")}`);
  if (ready.sudo > 0) note("sudo", "ok", `has a rule for ${counted(ready.sudo, "tool")}`);
  if (rehearsals.size > 0) return;
  note("config", "warning", "no tool is granted; list some in tools, on the host or a group");
}

/** A pattern that matches nothing is likely a typo, and in `remote_only` it lifts a guard. */
export function checkHostPatterns(
  { project, operations }: Snapshot,
  findings: Findings,
): void {
  const [{ config }, inventory] = [project, inventoryOf(project)];
  const entries = [
    ...Object.values(config.hosts ?? {}),
    ...Object.values(config.host_groups ?? {}),
  ];
  const globs = entries.flatMap(({ tools = [], sudo = [] }) => [...tools, ...sudo]);
  for (
    const glob of new Set([...globs, ...inventory.remoteOnly, ...config.ssh?.sandbox_exempt ?? []])
  ) {
    if ([...operations.values()].some((operation) => inventory.matches(glob, operation))) continue;
    findings.add(
      "config",
      "warning",
      `${quoted(glob)}, in the settings for hosts, matches no tool`,
    );
  }
}

export async function checkRemote(
  snapshot: Snapshot,
  hosts: readonly Host[],
  findings: Findings,
  signal?: AbortSignal,
): Promise<void> {
  const pool = new ConnectionPool();
  const notesOn = async (host: Host): Promise<Parameters<Note>[]> => {
    const notes: Parameters<Note>[] = [];
    const note: Note = (check, status, message, tool) =>
      void notes.push([check, status, `${host.name}: ${message}`, tool]);
    await pool.use(host.destination, signal, async (connection) => {
      note("login", "ok", `logged in to ${destinationText(host)}`);
      await checkRoots(connection, host, note);
      await checkTools(connection, host, snapshot, note, signal);
    }).catch((thrown) => note("login", "problem", asRefusal(thrown).message));
    return notes;
  };
  const notes = await inTurns(hosts, inventoryOf(snapshot.project).maxConcurrent, notesOn)
    .finally(() => pool.close());
  for (const note of notes.flat()) findings.add(...note);
}
