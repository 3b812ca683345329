import type { AnyBackend } from "../backends/backend.ts";
import type { Runner, RunnerOptions } from "../backends/runner.ts";
import { own } from "../core/data.ts";
import type { ConnectionPool } from "../hosts/ssh/pool.ts";

/** Even for a module that is loaded, `import()` is slow, and each library call has its own runners. */
const modules = new Map<AnyBackend, Awaited<ReturnType<AnyBackend["load"]>>>();

/** Each backend's runner, loaded on first use and kept, with whatever it holds open. */
export class Runners {
  readonly #options: RunnerOptions;
  readonly #loaded = new Map<AnyBackend, Runner>();
  #connections: Promise<ConnectionPool> | undefined;

  constructor(options: RunnerOptions = {}) {
    this.#options = options;
  }

  hasHandler(tool: string): boolean {
    return own(this.#options.handlers, tool) !== undefined;
  }

  /** Without loading it. */
  peek(backend: AnyBackend): Runner | undefined {
    return this.#loaded.get(backend);
  }

  async load(backend: AnyBackend): Promise<Runner> {
    if (!this.#loaded.has(backend)) {
      if (!modules.has(backend)) modules.set(backend, await backend.load());
      const { createRunner } = modules.get(backend)!;
      // Another call may have loaded it meanwhile.
      this.#loaded.set(backend, this.peek(backend) ?? createRunner(this.#options));
    }
    return this.peek(backend)!;
  }

  /** The connections to hosts, which the validate stage uses too. */
  readonly connections = (): Promise<ConnectionPool> =>
    this.#connections ??= import("../hosts/ssh/pool.ts")
      .then(({ ConnectionPool }) => new ConnectionPool());

  /** Lets go of what was kept for tools that no longer exist. */
  keepOnly(tools: ReadonlySet<string>): void {
    for (const runner of this.#loaded.values()) runner.keepOnly?.(tools);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#loaded.values()].map((runner) => runner.close?.()));
    await (await this.#connections)?.close();
  }
}
