import type { RunnerOptions } from "../backends/runner.ts";
import { anySignal } from "../core/async.ts";
import { lazy } from "../core/data.ts";
import type { DryRun, Envelope } from "../core/envelope.ts";
import { ToolCladError } from "../core/errors.ts";
import { refuseUnknownOptions } from "../core/options.ts";
import { inventoryOf } from "../hosts/inventory.ts";
import type { Operation } from "../manifest/contract.ts";
import { operationSchema } from "../manifest/schema/mcp.ts";
import { callTool } from "../pipeline/call.ts";
import { type CallHooks, newContext, type Workplace } from "../pipeline/context.ts";
import { CALL_OPTIONS, type CallOptions } from "../pipeline/options.ts";
import { Runners } from "../pipeline/runners.ts";
import { asRefusal, withoutSystemError } from "../platform/as_refusal.ts";
import { toolsFolder } from "../project/manifest_files.ts";
import type { LoadFailure } from "../project/options.ts";
import {
  rulePaths,
  type Snapshot,
  type SnapshotOptions,
  withManifests,
} from "../project/snapshot.ts";
import type { Project } from "../project/types.ts";
import { readSnapshot } from "./load_folder.ts";
import type { RawArgs, Tool, Toolbox } from "./types.ts";

function hostsOf(operation: Operation, project: Project): Tool["on"] {
  if (!project.config.hosts && !project.config.ssh) return undefined;
  const inventory = inventoryOf(project);
  const names = operation.backend.runsOnHosts ? inventory.namesFor(operation) : [];
  const required = inventory.isRemoteOnly(operation);
  return names.length > 0 || required ? { names, required } : undefined;
}

function toolOf(operation: Operation, project: Project): Tool {
  const on = hostsOf(operation, project);
  const schema = lazy(() => operationSchema(operation));
  return {
    name: operation.name,
    file: operation.source.file!,
    manifest: operation.contract.manifest,
    ...on && { on },
    get schema() {
      return schema();
    },
  };
}

/** A snapshot with what stays alive between calls, and what toolclad's own commands need of it. */
export class OpenToolbox implements Toolbox, Workplace {
  readonly runners: Runners;
  readonly #closing = new AbortController();
  readonly #calls = new Set<Promise<unknown>>();
  #snapshot: Snapshot;
  #tools: readonly Tool[] | undefined;
  #reloading: Promise<unknown> = Promise.resolve();

  constructor(snapshot: Snapshot, options: RunnerOptions) {
    this.#snapshot = snapshot;
    this.runners = new Runners(options);
  }

  get dir(): string {
    return this.project().dir;
  }

  list(): readonly Tool[] {
    const { operations, project } = this.#snapshot;
    return this.#tools ??= Object.freeze(
      Array.from(operations.values(), (one) => toolOf(one, project)),
    );
  }

  failures(): readonly LoadFailure[] {
    return this.#snapshot.failures;
  }

  snapshot(): Snapshot {
    return this.#snapshot;
  }

  project(): Project {
    return this.#snapshot.project;
  }

  call(
    name: string,
    args: RawArgs | undefined,
    options: CallOptions & { dryRun: true },
  ): Promise<DryRun>;
  call(
    name: string,
    args?: RawArgs,
    options?: CallOptions & { dryRun?: false },
    hooks?: CallHooks,
  ): Promise<Envelope>;
  async call(
    name: string,
    args?: RawArgs,
    options: CallOptions = {},
    hooks: CallHooks = {},
  ): Promise<Envelope | DryRun> {
    refuseUnknownOptions(options, CALL_OPTIONS, "a toolbox's call");
    if (this.#closing.signal.aborted) {
      hooks = { refusal: new ToolCladError("cancelled", "the toolbox has been closed") };
    }
    const context = newContext(this, options, hooks);
    const { signal, dispose } = anySignal(options.signal, this.#closing.signal);
    const call = callTool(name, args, { ...context, signal });
    this.#calls.add(call);
    try {
      return await call;
    } finally {
      this.#calls.delete(call);
      dispose();
    }
  }

  reload(): Promise<boolean> {
    const reloaded = this.#reloading.then(() => this.#switchSnapshot());
    this.#reloading = reloaded.catch(() => {});
    return reloaded;
  }

  async #switchSnapshot(): Promise<boolean> {
    const before = this.#snapshot;
    this.#snapshot = await readSnapshot(this.dir, before.options, before).catch((thrown) =>
      // The folder is gone, or the keys that manifests must be signed with cannot be had.
      withManifests(before, new Map(), [{ file: this.dir, error: asRefusal(thrown) }])
    );
    this.#tools = undefined;
    const { operations } = this.#snapshot;
    this.runners.keepOnly(new Set(Array.from(operations.values(), ({ tool }) => tool.name)));
    const hostsIn = ({ project }: Snapshot, operation: Operation): string | undefined =>
      JSON.stringify(hostsOf(operation, project));
    return operations.size !== before.operations.size ||
      [...operations].some(([name, operation]) =>
        before.operations.get(name) !== operation ||
        hostsIn(before, operation) !== hostsIn(this.#snapshot, operation)
      );
  }

  /** Files and folders whose change calls for a reload. Some may not exist yet. */
  watchPaths(): string[] {
    const contracts = Array.from(this.#snapshot.manifests.values(), ({ contract }) => contract);
    return [this.dir, ...rulePaths(this.#snapshot, contracts)];
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#calls);
    await this.runners.close();
  }
}

export async function openToolbox(
  dir = "tools",
  options: SnapshotOptions & RunnerOptions = {},
): Promise<OpenToolbox> {
  try {
    return new OpenToolbox(await readSnapshot(toolsFolder(dir), options), options);
  } catch (thrown) {
    throw withoutSystemError(thrown);
  }
}
