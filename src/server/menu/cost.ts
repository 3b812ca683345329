import { servedName } from "../../core/mcp_names.ts";
import { estimateTokens } from "../../core/token_estimate.ts";
import type { Tool } from "../../toolbox/types.ts";
import { definitionOf } from "../tools/definition.ts";
import { leanDefinition } from "./lean.ts";

/** Roughly the tokens that a tool adds to the list, with full and with compact replies. */
export function costOf(tool: Tool): { full: number; compact: number } {
  const definition = definitionOf(servedName(tool.name), tool);
  const tokensOf = (shown: object): number => estimateTokens(JSON.stringify(shown));
  return { full: tokensOf(definition), compact: tokensOf(leanDefinition(definition)) };
}
