import { type Handler, runCallback } from "../backends/callback/run.ts";
import { runCommand } from "../backends/command/run.ts";
import { runHttp } from "../backends/http/run.ts";
import type { Outcome, Permit, Plan, Request, RunContext, StatefulBackend } from "../core/call.ts";
import { own, type Table } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import type { Operation } from "../manifest/contract.ts";

type Kind = "mcp" | "session" | "browser";

const LOADERS: Record<Kind, () => Promise<{ createBackend(): StatefulBackend<never> }>> = {
  mcp: () => import("../backends/mcp/run.ts"),
  session: () => import("../backends/session/run.ts"),
  browser: () => import("../backends/browser/run.ts"),
};

/** The outcome of a call to an MCP server that the operator has not declared. */
export const DELEGATION_PREVIEW: Outcome = {
  status: "delegation_preview",
  output: new Uint8Array(),
};

function isPreviewOnly(request: Request): boolean {
  return request.backend === "mcp" && !request.launch && !request.remote;
}

/** Hands each permit to its backend. Those that keep state are loaded on first use. */
export class Backends {
  readonly #handlers: Table<Handler>;
  readonly #loading = new Map<Kind, Promise<StatefulBackend<Request>>>();
  #browser: StatefulBackend<Request> | undefined;

  constructor(handlers: Table<Handler> = {}) {
    this.#handlers = handlers;
  }

  /** Refuses a call that could not be carried out, before anyone is asked to approve it. */
  requireRunnable({ name, contract }: Operation): void {
    if (contract.backend !== "callback" || own(this.#handlers, name)) return;
    const fix = "give openToolbox a handler for it, or call validateArgs and do the work yourself";
    throw new ToolCladError(
      "not_executable",
      `'${name}' has dispatch = "callback", so there is nothing to run: ${fix}`,
    );
  }

  pageState(plan: Plan): Table<unknown> | undefined {
    return plan.request.backend === "browser" ? this.#browser?.pageState?.(plan) : undefined;
  }

  async run(permit: Permit, context: RunContext): Promise<Outcome> {
    const { request, operation } = permit.plan;
    // The request's tag decides the backend, which the type of the permit around it cannot show.
    const tagged = permit as Permit<never>;
    if (request.backend === "command") return await runCommand(tagged, context);
    if (request.backend === "http") return await runHttp(tagged, context);
    if (request.backend === "callback") {
      return await runCallback(tagged, context, this.#handlers[operation.name]!);
    }
    if (isPreviewOnly(request)) return DELEGATION_PREVIEW;
    return (await this.#stateful(request.backend)).run(permit, context);
  }

  #stateful(kind: Kind): Promise<StatefulBackend<Request>> {
    const loading = this.#loading.get(kind) ?? LOADERS[kind]().then(({ createBackend }) => {
      const backend = createBackend() as StatefulBackend<Request>;
      if (kind === "browser") this.#browser = backend;
      return backend;
    });
    this.#loading.set(kind, loading);
    return loading;
  }

  /** Lets go of what was kept for tools that no longer exist. */
  async keepOnly(tools: ReadonlySet<string>): Promise<void> {
    await Promise.allSettled(
      [...this.#loading.values()].map(async (backend) => (await backend).keepOnly?.(tools)),
    );
  }

  async close(): Promise<void> {
    await Promise.allSettled(
      [...this.#loading.values()].map(async (backend) => (await backend).close()),
    );
  }
}
