/** What a model is shown of the tools: their list, its pages, and the search that can replace it. */
import { lazy } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import { globPattern } from "../../core/glob.ts";
import { RESERVED_PREFIX } from "../../core/mcp_names.ts";
import { platform } from "../../platform/mod.ts";
import type { Style } from "../../project/config/replies.ts";
import type { RawArgs, Tool } from "../../toolbox/types.ts";
import { jsonBytes } from "../results/budget.ts";
import type { ToolDefinition } from "../sdk.ts";
import { namesOf } from "../tools/catalog.ts";
import {
  checked,
  ownDefinition,
  type OwnTool,
  READS_ONLY,
  text,
  whole,
} from "../tools/parameters.ts";
import { leanDefinition } from "./lean.ts";

export const FIND_TOOLS = `${RESERVED_PREFIX}find_tools`;
export const CALL_TOOL = `${RESERVED_PREFIX}call_tool`;

const PAGE_TOOLS = 250;
const [USUAL_FOUND, MOST_FOUND] = [5, 50];

const FIND: OwnTool = {
  description: `Search all the tools by what they do. Run one that is found with ${CALL_TOOL}.`,
  annotations: READS_ONLY,
  parameters: {
    query: text("What you want to do, in a few words, or a tool's name.", 500),
    limit: whole(`The most tools to give. ${USUAL_FOUND} by default.`, 1),
  },
};

const CALL: OwnTool = {
  description: `Run a tool that ${FIND_TOOLS} found.`,
  parameters: {
    name: text("The tool's name.", 200),
    arguments: { type: "object", description: "Its arguments, as its inputSchema describes them." },
  },
};

/** Tools by their served names. */
type Tools = ReadonlyMap<string, Tool>;

/** For one set of tools. Methods that take `tools` take those of it that one caller may see. */
export class Menu {
  readonly compact: boolean;
  readonly searches: boolean;
  readonly #pins: RegExp[];
  readonly #definition: (name: string) => ToolDefinition;
  readonly #search;

  /** `given` is from flags or options, which overrule `configured`. */
  constructor(
    all: Tools,
    definition: (name: string) => ToolDefinition,
    given: Style,
    configured: Style = {},
  ) {
    this.compact = (given.replies ?? configured.replies) === "compact";
    this.searches = (given.discover ?? configured.discover) === "search";
    this.#pins = (given.pin?.length ? given.pin : configured.pin ?? []).map(globPattern);
    this.#definition = definition;
    this.#search = lazy(async () => (await import("./search.ts")).indexTools(all));
  }

  /** Differs between two menus whose lists differ for the same tools. */
  get key(): string {
    return JSON.stringify([this.compact, this.searches, this.#pins.map(String)]);
  }

  /** The whole list, with the server's own tools last. */
  list(tools: Tools, own: readonly ToolDefinition[]): ToolDefinition[] {
    const isListed = (tool: Tool): boolean =>
      !this.searches || namesOf(tool).some((name) => this.#pins.some((pin) => pin.test(name)));
    const all = [
      ...[...tools].filter(([, tool]) => isListed(tool)).map(([name]) => this.#definition(name)),
      ...this.searches ? [ownDefinition(FIND_TOOLS, FIND), ownDefinition(CALL_TOOL, CALL)] : [],
      ...own,
    ];
    return this.compact ? all.map(leanDefinition) : all;
  }

  /** One page of the list. `undefined` for a cursor that this list did not give. */
  page(
    tools: Tools,
    own: readonly ToolDefinition[],
    cursor: string | undefined,
  ): { tools: ToolDefinition[]; nextCursor?: string } | undefined {
    const all = this.list(tools, own);
    // A client that never asks for a second page must still be able to read results and jobs.
    if (all.length > PAGE_TOOLS) all.unshift(...all.splice(all.length - own.length));
    // It names the list, so that pages from before and after a reload are never mixed.
    const digest = lazy(() => platform.sha256(all.map(({ name }) => name).join()).slice(0, 12));
    const cursorAt = (start: number): string => `${start}.${digest()}`;
    // Some clients ask for the first page with an empty cursor.
    const start = cursor ? parseInt(cursor) : 0;
    const wasGiven = start > 0 && start < all.length && start % PAGE_TOOLS === 0;
    if (cursor && !(wasGiven && cursor === cursorAt(start))) return undefined;
    const end = start + PAGE_TOOLS;
    return { tools: all.slice(start, end), ...end < all.length && { nextCursor: cursorAt(end) } };
  }

  /** The call that a request means, so that policy, approval and evidence see the real tool. */
  target(name: string, args: RawArgs): { name: string; args: RawArgs } {
    if (!this.searches || name !== CALL_TOOL) return { name, args };
    const values = checked(CALL, args);
    return { name: values.name as string, args: values.arguments as RawArgs | undefined ?? {} };
  }

  isFind(name: string): boolean {
    return this.searches && name === FIND_TOOLS;
  }

  /** The answer of the finder. The best tool is given even if it alone is past the budget. */
  async find(
    args: RawArgs,
    tools: Tools,
    budget: number,
  ): Promise<{ tools: object[]; hint?: string }> {
    const { query, limit = USUAL_FOUND } = checked(FIND, args) as { query: string; limit?: number };
    if (query.trim() === "") {
      throw new ToolCladError("invalid_arguments", "argument 'query' is required");
    }
    const names = (await this.#search())(query).filter((name) => tools.has(name));
    const found: object[] = [];
    for (const name of names.slice(0, Math.min(limit, MOST_FOUND))) {
      const { description, inputSchema } = leanDefinition(this.#definition(name));
      const tool = { name, description, inputSchema };
      if ((budget -= jsonBytes(tool) + 1) < 100 && found.length > 0) {
        return { tools: found, hint: "More were found than fit in a reply." };
      }
      found.push(tool);
    }
    return { tools: found, ...found.length === 0 && { hint: "None was found. Try other words." } };
  }
}
