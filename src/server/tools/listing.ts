/** The served tools, and which of them each caller's policies could ever permit. */
import { lazy } from "../../core/data.ts";
import { PolicyGateError } from "../../core/errors.ts";
import { policiesOf } from "../../policy/cedar/load.ts";
import { groupsOf } from "../../policy/groups.ts";
import type { Style } from "../../project/config/replies.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import type { OpenToolbox } from "../../toolbox/toolbox.ts";
import type { Tool } from "../../toolbox/types.ts";
import type { Requester } from "../exchange.ts";
import { Menu } from "../menu/menu.ts";
import type { ToolDefinition } from "../sdk.ts";
import type { Settings } from "../settings.ts";
import { takeTurns } from "../../output/turns.ts";
import { buildCatalog, type Catalog } from "./catalog.ts";
import { definitionOf } from "./definition.ts";

const MOST_REMEMBERED_CALLERS = 256;

/** For one snapshot. */
export class Listing {
  readonly snapshot: Snapshot;
  readonly catalog: Catalog;
  readonly menu: Menu;
  readonly #definitions: ReadonlyMap<string, () => ToolDefinition>;
  /** For each caller, why each tool is denied. `undefined` is a tool that it might call. */
  readonly #reasons = new Map<string, Map<Tool, string | undefined>>();

  constructor(
    toolbox: OpenToolbox,
    settings: Pick<Settings, "only" | "except" | "hasHandler"> & Style,
  ) {
    this.snapshot = toolbox.snapshot();
    this.catalog = buildCatalog(toolbox.list(), settings);
    this.#definitions = new Map(
      [...this.catalog.tools].map(([name, tool]) => [name, lazy(() => definitionOf(name, tool))]),
    );
    const { serve } = this.snapshot.project.config;
    this.menu = new Menu(this.catalog.tools, (name) => this.definition(name), settings, serve);
  }

  definition(name: string): ToolDefinition {
    return this.#definitions.get(name)!();
  }

  /** The tools that a caller might call, by their served names. */
  async toolsOf(asker: Requester): Promise<ReadonlyMap<string, Tool>> {
    const policies = await policiesOf(this.snapshot);
    // Broken policies deny every call and say why, which an empty list would not.
    if (!policies || policies.error) return this.catalog.tools;
    const turn = takeTurns();
    const tools = new Map<string, Tool>();
    for (const [name, tool] of this.catalog.tools) {
      if (!await this.denial(tool, asker)) tools.set(name, tool);
      await turn();
    }
    return tools;
  }

  /** The refusal of a tool that the caller may never call, whatever the arguments. */
  async denial(
    tool: Tool,
    { principal, groups: vouched }: Requester,
  ): Promise<PolicyGateError | undefined> {
    const policies = await policiesOf(this.snapshot);
    if (!policies) return undefined;
    const groups = groupsOf(principal, this.snapshot.project.config, vouched);
    const key = JSON.stringify([principal, groups]);
    if (this.#reasons.size > MOST_REMEMBERED_CALLERS) this.#reasons.clear();
    const reasons = this.#reasons.get(key) ?? new Map<Tool, string | undefined>();
    this.#reasons.set(key, reasons);
    if (!reasons.has(tool)) {
      const operation = this.snapshot.operations.get(tool.name)!;
      reasons.set(tool, policies.rulesOut({ principal, groups, operation }));
    }
    const reason = reasons.get(tool);
    return reason === undefined ? undefined : new PolicyGateError(reason);
  }

  /** Differs between two snapshots if some caller's list may. */
  async rules(): Promise<string> {
    const policies = await policiesOf(this.snapshot);
    const groups = policies && this.snapshot.project.config.serve?.groups;
    return JSON.stringify([this.menu.key, policies?.key, groups]);
  }
}
