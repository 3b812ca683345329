import { join } from "node:path";
import { REPO } from "../support/project.ts";

export const PAGES = [
  "README.md",
  ...["docs", "docs/guides", "docs/reference"].flatMap((folder) =>
    [...Deno.readDirSync(join(REPO, folder))].map(({ name }) => `${folder}/${name}`)
  ).filter((name) => name.endsWith(".md")).sort(),
].map((name) => ({ name, text: Deno.readTextFileSync(join(REPO, name)) }));

/** Every fenced block of the README and the docs. */
export const BLOCKS = PAGES.flatMap(({ name, text }) =>
  [...text.matchAll(/^( *)```(\w*)\n([^]*?)^\1```$/gm)].map((match) => ({
    page: name,
    place: `${name}:${text.slice(0, match.index).split("\n").length}`,
    language: match[2],
    code: match[3].replace(new RegExp(`^${match[1]}`, "gm"), ""),
  }))
);

export function blocksOf(language: string) {
  return BLOCKS.filter((block) => block.language === language);
}
