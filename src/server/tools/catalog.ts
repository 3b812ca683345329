import { globPattern } from "../../core/glob.ts";
import { backendOf } from "../../backends/table.ts";
import { nameFault, servedName } from "../../core/mcp_names.ts";
import { quoted } from "../../core/text.ts";
import type { Tool } from "../../toolbox/types.ts";
import type { Settings } from "../settings.ts";

/** The tools that are served, by the names that clients see, and what was left out. */
export interface Catalog {
  readonly tools: ReadonlyMap<string, Tool>;
  readonly faults: readonly { readonly file: string; readonly message: string }[];
  /** Callback tools: only a program that imports toolclad can give them a handler. */
  readonly callbacks: readonly string[];
  /** Globs that match no tool, which are likely typos. */
  readonly idleGlobs: readonly string[];
}

/** The names by which an operator may mean a tool. A manifest's name covers all its commands. */
export function namesOf(tool: Tool): string[] {
  return [servedName(tool.name), tool.name, tool.manifest.tool.name];
}

export function buildCatalog(
  all: readonly Tool[],
  { only, except, hasHandler }: Pick<Settings, "only" | "except" | "hasHandler">,
): Catalog {
  const matches = new Map([...only, ...except].map((glob) => {
    const pattern = globPattern(glob);
    return [glob, new Set(all.filter((tool) => namesOf(tool).some((name) => pattern.test(name))))];
  }));
  const named = (globs: readonly string[], tool: Tool): boolean =>
    globs.some((glob) => matches.get(glob)!.has(tool));

  const claims = new Map<string, Tool[]>();
  const callbacks: string[] = [];
  for (const tool of all) {
    if (only.length > 0 && !named(only, tool) || named(except, tool)) continue;
    const name = servedName(tool.name);
    if (backendOf(tool.manifest)?.needsHandler && !hasHandler?.(tool.name)) {
      callbacks.push(tool.name);
    } else claims.set(name, [...claims.get(name) ?? [], tool]);
  }

  const tools = new Map<string, Tool>();
  const faults: Catalog["faults"][number][] = [];
  for (const [name, claimants] of claims) {
    // Neither of two gets the name: a client must never reach one tool while meaning the other.
    const fault = claimants.length > 1
      ? `${claimants.map((tool) => quoted(tool.name)).join(" and ")} would share that name`
      : nameFault(name);
    if (fault === undefined) tools.set(name, claimants[0]!);
    else {
      const message = `cannot serve ${quoted(name)}: ${fault}; rename the tool`;
      faults.push(...claimants.map(({ file }) => ({ file, message })));
    }
  }
  const idleGlobs = [...matches].filter(([, found]) => found.size === 0).map(([glob]) => glob);
  return { tools, faults, callbacks, idleGlobs };
}
