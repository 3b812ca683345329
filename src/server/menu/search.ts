/** Finding tools by what they do. */
import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { takeTurns } from "../../output/turns.ts";
import type { Tool } from "../../toolbox/types.ts";

const STOP_WORDS = new Set(
  ("a about an and any are as at be been by can did do does for from has have how i in into is it " +
    "its many me much my of on one or our please some that the their there this to us was we were " +
    "what which who will with you your").split(" "),
);

/** A tool's first sentence says what it does; the rest is often about tokens and permissions. */
const BOOST = { name: 2, summary: 2, rest: 0.5, args: 0.3 };

function wordsOf(text: string): string[] {
  return text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase().split(/[^\p{L}\p{N}]+/u);
}

function entryOf(id: string, { schema }: Tool): Record<string, string> {
  const [summary = "", ...rest] = schema.description.split(/(?<=\.)\s|\n/);
  const args = Object.keys(schema.inputSchema.properties).join(" ");
  return { id, name: id, summary, rest: rest.join(" "), args };
}

/** Gives the names of the tools that fit a request, best first. */
export type ToolSearch = (request: string) => string[];

export async function indexTools(tools: ReadonlyMap<string, Tool>): Promise<ToolSearch> {
  const index = new MiniSearch({
    fields: Object.keys(BOOST),
    tokenize: wordsOf,
    processTerm: (word) => word === "" || STOP_WORDS.has(word) ? null : stemmer(word),
  });
  const turn = takeTurns();
  for (const [name, tool] of tools) {
    index.add(entryOf(name, tool));
    await turn();
  }
  return (request) => {
    const named = tools.has(request.trim()) ? [request.trim()] : [];
    const found = index.search(request, { boost: BOOST }).map(({ id }) => id as string);
    return [...new Set([...named, ...found])];
  };
}
