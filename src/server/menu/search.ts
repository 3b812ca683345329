/** Finding tools by what they do. */
import MiniSearch from "minisearch";
import { takeTurns } from "../../output/turns.ts";
import type { Tool } from "../../toolbox/types.ts";
import { impliedTerms, termsOf } from "./terms.ts";

/** A tool's first sentence says what it does; the rest is often about tokens and permissions. */
const BOOST = { name: 2, summary: 2, rest: 0.5, args: 0.3 };
/** A word that was only implied counts for this much of one that was said. */
const IMPLIED_BOOST = 0.6;

function entryOf(id: string, { schema }: Tool): Record<string, string> {
  const [summary = "", ...rest] = schema.description.split(/(?<=\.)\s|\n/);
  const args = Object.keys(schema.inputSchema.properties).join(" ");
  return { id, name: id, summary, rest: rest.join(" "), args };
}

/** Gives the names of the tools that fit a request, best first. */
export type ToolSearch = (request: string) => string[];

export async function indexTools(tools: ReadonlyMap<string, Tool>): Promise<ToolSearch> {
  const index = new MiniSearch({ fields: Object.keys(BOOST), tokenize: termsOf });
  const nameTerms = new Map<string, string[]>();
  const turn = takeTurns();
  for (const [name, tool] of tools) {
    index.add(entryOf(name, tool));
    nameTerms.set(name, termsOf(name));
    await turn();
  }
  return (request) => {
    const said = new Set(termsOf(request));
    const terms = new Set([...said, ...impliedTerms(request)]);
    const found = index.search([...terms].join(" "), {
      boost: BOOST,
      tokenize: (text) => text.split(" "),
      boostTerm: (term) => said.has(term) ? 1 : IMPLIED_BOOST,
    });
    // A name with words that were not asked for is that of a more particular tool.
    const ranked = found.map(({ id, score }) => {
      const words = nameTerms.get(id)!;
      const asked = words.filter((word) => terms.has(word)).length;
      return { name: id as string, score: score * (1 + asked) / (1 + words.length) };
    }).sort((a, b) => b.score - a.score).map(({ name }) => name);
    const named = request.trim();
    return tools.has(named) ? [named, ...ranked.filter((name) => name !== named)] : ranked;
  };
}
