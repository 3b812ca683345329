/** A toolbox as the tools of an agent framework. */
import { lazy } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import type { Gate } from "../policy/gate.ts";
import { OpenToolbox } from "../toolbox/toolbox.ts";
import type { Toolbox } from "../toolbox/types.ts";
import { checkOptions } from "./options.ts";
import { DEFAULT_LIMITS } from "./settings.ts";
import { Listing } from "./tools/listing.ts";
import { READ_RESULT } from "./tools/names.ts";
import { ownDefinition } from "./tools/parameters.ts";
import { READ_TOOL } from "./tools/read_tool.ts";

/** The options of {@link agentTools}. */
export interface AgentToolsOptions {
  /** Who is calling, for Cedar, the ledger and sessions. `local` by default. */
  readonly principal?: string | undefined;
  /** Decides in place of the default gate, which refuses a call that needs approval. */
  readonly gate?: Gate | undefined;
  /** Gives only the tools that match these globs. */
  readonly only?: readonly string[] | undefined;
  /** Leaves out the tools that match these globs. */
  readonly except?: readonly string[] | undefined;
  /** A larger result is kept behind a handle. 48 KiB by default. */
  readonly maxResultBytes?: number | undefined;
  /** `search` gives a finder in place of every tool. */
  readonly discover?: "list" | "search" | undefined;
  /** The tools that are given beside the finder. */
  readonly pin?: readonly string[] | undefined;
}

/** A tool as agent frameworks take it. */
export interface AgentTool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: {
    type: "object";
    properties: Record<string, object>;
    required: string[];
    additionalProperties: true;
  };
  /**
   * Gives the reply for the model, a refusal too. If `context` has an `abortSignal` or a `signal`,
   * as most frameworks pass, that stops the call.
   */
  execute(args: unknown, context?: unknown): Promise<string>;
}

const OPTIONS = ["principal", "gate", "only", "except", "maxResultBytes", "discover", "pin"];

function signalIn(context: unknown): AbortSignal | undefined {
  const { abortSignal, signal = abortSignal } = (context ?? {}) as Record<string, unknown>;
  return signal instanceof AbortSignal ? signal : undefined;
}

/**
 * The toolbox's tools as they now are, and one that reads large results, with compact replies.
 * Throws if a tool has a name that the model APIs do not accept.
 */
export function agentTools(
  toolbox: Pick<Toolbox, "list">,
  options: AgentToolsOptions = {},
): AgentTool[] {
  if (!(toolbox instanceof OpenToolbox)) {
    throw new ToolCladError("usage", "agentTools takes the toolbox that openToolbox resolves to");
  }
  checkOptions(options, OPTIONS, "agentTools");
  const { only = [], except = [], principal = "local", gate, discover = "list", pin } = options;
  const hasHandler = (tool: string): boolean => toolbox.runners.hasHandler(tool);
  const listing = new Listing(toolbox, {
    only,
    except,
    hasHandler,
    replies: "compact",
    discover,
    pin,
  });
  const { menu, catalog: { tools, faults: [fault] } } = listing;
  if (fault) throw new ToolCladError("invalid_manifest", `${fault.file}: ${fault.message}`);
  const budget = options.maxResultBytes ?? DEFAULT_LIMITS.maxResultBytes;
  const agent = { toolbox, listing, principal, gate, budget };
  const answerer = lazy(async () => (await import("./agent_calls.ts")).answererFor(agent));
  return menu.list(tools, [ownDefinition(READ_RESULT, READ_TOOL)]).map((
    { name, description = "", inputSchema: { properties = {}, required = [] } },
  ) => ({
    name,
    description,
    // A framework passes an unknown argument on, so that the refusal is ours and is recorded.
    inputSchema: {
      type: "object",
      properties: properties as Record<string, object>,
      required,
      additionalProperties: true,
    },
    execute: async (args, context) => (await answerer())(name, args ?? {}, signalIn(context)),
  }));
}
