/** Finding tools by what they do. */
import MiniSearch from "minisearch";
import { takeTurns } from "../../output/turns.ts";
import type { Tool } from "../../toolbox/types.ts";
import { impliedTerms, termsOf } from "./terms.ts";

/** A tool's first sentence says what it does; the rest is often about tokens and permissions. */
const BOOST = { name: 2, summary: 2, rest: 0.5, args: 0.3 };
/** A word that was only implied counts for this much of one that was said. */
const IMPLIED_BOOST = 0.6;
/** Scoring a term that so many tools use takes most of a search, so it is done beforehand. */
const COMMON_TERM_TOOLS = 50;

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
  const uses = new Map<string, number>();
  const turn = takeTurns();
  for (const [name, tool] of tools) {
    const entry = entryOf(name, tool);
    index.add(entry);
    nameTerms.set(name, termsOf(name));
    for (const term of new Set(termsOf(Object.values(entry).join(" ")))) {
      uses.set(term, (uses.get(term) ?? 0) + 1);
    }
    await turn();
  }
  const scoresOf = (term: string): [string, number][] =>
    index.search(term, { boost: BOOST, tokenize: (text) => [text] })
      .map(({ id, score }) => [id, score]);
  const common = new Map<string, [string, number][]>();
  for (const [term, count] of uses) {
    if (count >= COMMON_TERM_TOOLS) common.set(term, scoresOf(term));
    await turn();
  }

  return (request) => {
    const said = new Set(termsOf(request));
    const terms = new Set([...said, ...impliedTerms(request)]);
    const found = new Map<string, { sum: number; terms: number }>();
    for (const term of terms) {
      for (const [name, score] of common.get(term) ?? scoresOf(term)) {
        const hit = found.get(name) ?? found.set(name, { sum: 0, terms: 0 }).get(name)!;
        hit.sum += said.has(term) ? score : IMPLIED_BOOST * score;
        hit.terms++;
      }
    }
    // A name with words that were not asked for is that of a more particular tool.
    const ranked = Array.from(found, ([name, hit]) => {
      const words = nameTerms.get(name)!;
      const asked = words.filter((word) => terms.has(word)).length;
      return { name, score: hit.sum * hit.terms * (1 + asked) / (1 + words.length) };
    }).sort((a, b) => b.score - a.score).map(({ name }) => name);
    const named = request.trim();
    return tools.has(named) ? [named, ...ranked.filter((name) => name !== named)] : ranked;
  };
}
