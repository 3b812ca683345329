import { anySignal } from "../core/async.ts";
import type { DryRun, Envelope } from "../core/envelope.ts";
import { ToolCladError } from "../core/errors.ts";
import type { Operation } from "../manifest/contract.ts";
import { dottedName } from "../core/mcp_names.ts";
import { quoted, suggestion, visible } from "../core/text.ts";
import { dirname, join, resolve } from "../platform/path.ts";
import { asRefusal, withoutSystemError } from "../project/as_refusal.ts";
import { CONFIG_FILE, POLICIES_DIR, SCOPE_FILE } from "../project/discover.ts";
import { toolsFolder } from "../project/manifest_files.ts";
import type { Project } from "../project/types.ts";
import { Backends } from "../pipeline/run.ts";
import { callOperation, type InternalCallOptions, oneShot } from "../pipeline/call.ts";
import { CALL_OPTIONS, refuseUnknownOptions } from "./options.ts";
import { newIdentity } from "../pipeline/plan.ts";
import { recordRefusal } from "../pipeline/record.ts";
import { readShelf, type Shelf, type ShelfOptions } from "./load_folder.ts";
import type { LoadFailure, RawArgs, Tool, Toolbox } from "./types.ts";

/** A toolbox, with what toolclad's own commands need beyond the public interface. */
export class OpenToolbox implements Toolbox {
  readonly dir: string;
  readonly #options: ShelfOptions;
  readonly #backends: Backends;
  readonly #closing = new AbortController();
  readonly #calls = new Set<Promise<unknown>>();
  #shelf: Shelf;
  #reloading: Promise<unknown> = Promise.resolve();

  constructor(dir: string, options: ShelfOptions, shelf: Shelf) {
    this.dir = dir;
    this.#options = options;
    this.#backends = new Backends(options.handlers);
    this.#shelf = shelf;
  }

  list(): readonly Tool[] {
    return this.#shelf.tools;
  }

  failures(): readonly LoadFailure[] {
    return this.#shelf.failures;
  }

  shelf(): Shelf {
    return this.#shelf;
  }

  project(): Project {
    return this.#shelf.setting.project;
  }

  /** A command of a session or a browser also answers to its name in MCP, `<tool>__<command>`. */
  operation(name: string): Operation {
    const { operations, manifests, failures } = this.#shelf;
    const found = operations.get(name) ?? operations.get(dottedName(name));
    if (found) return found;
    for (const { contract } of manifests.values()) {
      if (contract.manifest.tool.name === name) return oneShot(contract);
    }
    const broken = failures.find(({ file }) => file.endsWith(`/${name}.clad.toml`));
    if (broken) {
      throw new ToolCladError(
        broken.error.code,
        `the tool ${quoted(name)} did not load: ${broken.error.message}`,
        broken.error.problems,
      );
    }
    const wholes = [...manifests.values()].map(({ contract }) => contract.manifest.tool.name);
    const hint = suggestion(name, [...operations.keys(), ...wholes]) ??
      "toolclad list shows the tools";
    throw new ToolCladError(
      "unknown_tool",
      `there is no tool ${quoted(name)} in ${visible(this.dir)}; ${hint}`,
    );
  }

  call(
    name: string,
    args: RawArgs | undefined,
    options: InternalCallOptions & { dryRun: true },
  ): Promise<DryRun>;
  call(
    name: string,
    args?: RawArgs,
    options?: InternalCallOptions & { dryRun?: false },
  ): Promise<Envelope>;
  async call(
    name: string,
    args?: RawArgs,
    options: InternalCallOptions = {},
  ): Promise<Envelope | DryRun> {
    const { onStart: _, ...documented } = options;
    refuseUnknownOptions(documented, CALL_OPTIONS, "a toolbox's call");
    let operation: Operation;
    try {
      if (this.#closing.signal.aborted) {
        throw new ToolCladError("cancelled", "the toolbox has been closed");
      }
      operation = this.operation(name);
    } catch (thrown) {
      if (!options.dryRun) await this.refuse(name, args, options.principal, asRefusal(thrown));
      throw thrown;
    }
    const { signal, dispose } = anySignal(options.signal, this.#closing.signal);
    const call = callOperation(operation, args, this.#shelf.setting, this.#backends, {
      ...options,
      signal,
      latestSetting: () => this.#shelf.setting,
    });
    this.#calls.add(call);
    try {
      return await call;
    } finally {
      this.#calls.delete(call);
      dispose();
    }
  }

  /** Records a refusal that was made before the call reached the toolbox. */
  async refuse(
    name: string,
    args: unknown,
    principal: string | undefined,
    error: ToolCladError,
  ): Promise<void> {
    const { setting, operations } = this.#shelf;
    if (!setting.ledger) return;
    const call = { ...newIdentity(principal), tool: name, operation: operations.get(name), args };
    await recordRefusal(setting, call, error);
  }

  reload(): Promise<boolean> {
    const reloaded = this.#reloading.then(() => this.#switchShelf());
    this.#reloading = reloaded.catch(() => {});
    return reloaded;
  }

  async #switchShelf(): Promise<boolean> {
    const before = this.#shelf;
    try {
      this.#shelf = await readShelf(this.dir, this.#options, before);
    } catch (thrown) {
      // The folder is gone, or the keys that manifests must be signed with cannot be had.
      const failures = [{ file: this.dir, error: asRefusal(thrown) }];
      this.#shelf = { ...before, manifests: new Map(), operations: new Map(), tools: [], failures };
    }
    const { operations, manifests } = this.#shelf;
    const names = new Set(
      [...manifests.values()].map(({ contract }) => contract.manifest.tool.name),
    );
    await this.#backends.keepOnly(names);
    return operations.size !== before.operations.size ||
      [...operations].some(([name, operation]) => before.operations.get(name) !== operation);
  }

  /** Files and folders whose change calls for a reload. Some may not exist yet. */
  watchPaths(): string[] {
    const { setting: { project, policyFolder }, manifests } = this.#shelf;
    const { key, trust_bundle } = project.config.signatures ?? {};
    const expected = [dirname(this.dir), project.root]
      .flatMap((dir) => [CONFIG_FILE, SCOPE_FILE, POLICIES_DIR].map((name) => join(dir, name)));
    const executors = [...manifests.values()].map(({ contract }) =>
      contract.manifest.command?.executor
    )
      .map((path) => path && resolve(project.root, path));
    const paths = [
      this.dir,
      project.configFile,
      project.scopeFile,
      policyFolder?.dir,
      key,
      trust_bundle,
      ...expected,
      ...executors,
    ];
    return [...new Set(paths.filter((path) => path !== undefined))];
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#calls);
    await this.#backends.close();
  }
}

export async function openToolbox(dir = "tools", options: ShelfOptions = {}): Promise<OpenToolbox> {
  try {
    const folder = toolsFolder(dir);
    return new OpenToolbox(folder, options, await readShelf(folder, options));
  } catch (thrown) {
    throw withoutSystemError(thrown);
  }
}
