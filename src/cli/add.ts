import {
  catalogueEntries,
  type Entry,
  type Listing,
  listPacks,
  listTools,
} from "../authoring/catalogue.ts";
import { copyEntry, needsOf } from "../authoring/catalogue_copy.ts";
import { platform } from "../platform/mod.ts";
import { resolve } from "../platform/path.ts";
import { discoverProject } from "../project/discover.ts";
import { toolsFolder } from "../project/manifest_files.ts";
import type { Project } from "../project/types.ts";
import { snapshotOf } from "../project/snapshot.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { TOOLS_FLAG } from "./operator.ts";
import { paint, print, printError, printJson, printTable } from "./print.ts";

function cells({ name, description, binary, installed }: Listing): string[] {
  const firstClause = description.split(/[.,:;](?: |$)/)[0]!;
  return [
    name,
    binary ?? "(http)",
    installed === null ? "-" : installed ? "yes" : "no",
    firstClause,
  ];
}

function list(input: Input, project: Project): number {
  const tools = listTools(project);
  const packs = listPacks();
  if (input.json) printJson({ tools, packs });
  else {
    printTable([["TOOL", "BINARY", "INSTALLED", "DESCRIPTION"], ...tools.map(cells)]);
    print("");
    printTable([
      ["PACK", "TOOLS", "DESCRIPTION"],
      ...packs.map((
        { name, tools, description },
      ) => [name, `${tools.length}`, description.split(/[.:;](?: |$)/)[0]!]),
    ]);
    print("\nCopy some into your project with: toolclad add NAME...");
  }
  return EXIT.ok;
}

/** The tools' names, with `PACK.*` in place of all the tools of a pack. */
function briefly(tools: readonly string[], entries: readonly Entry[]): string {
  return entries.flatMap(({ name, contract: { operations } }) => {
    const own = tools.filter((tool) => tool === name || tool.startsWith(`${name}.`));
    return own.length > 1 && own.length === operations.length ? [`${name}.*`] : own;
  }).join(", ");
}

async function add(input: Input, project: Project): Promise<number> {
  const entries = catalogueEntries(input.positionals);
  const files = entries.map((entry) => copyEntry(entry, project.dir));
  const inPlace = entries.filter((_, index) => files[index]!.status !== "differs");
  const needs = await needsOf(inPlace, snapshotOf(project, {}));
  if (input.json) printJson({ files, needs });
  else {
    for (const { file, status } of files) {
      if (status !== "differs") print(`${status === "added" ? "Added" : "Already there:"} ${file}`);
      else printError(`${file} differs from the catalogue's and was kept; remove it to add anew`);
    }
    if (needs.length > 0) print(`\n${paint("yellow", "Still needed:")}`);
    for (const { message, tools } of needs) print(`  ${briefly(tools, inPlace)}: ${message}`);
  }
  return inPlace.length === entries.length ? EXIT.ok : EXIT.refused;
}

const command: Command = {
  usage: ["add", "add NAME..."],
  description:
    "Lists the catalogue of ready-made tools and packs, or copies those named into the tools folder and says what they still need. A file that differs is kept, and the exit code is then 1.",
  flags: TOOLS_FLAG,
  examples: ["toolclad add", "toolclad add git_log rg_search", "toolclad add files logs"],
  run(input) {
    if (input.text("tools") === "") throw usageError("--tools needs a folder");
    const named = resolve(platform.cwd(), input.text("tools") ?? "tools");
    const exists = platform.files.stat(named)?.kind === "dir";
    const project = discoverProject(exists ? toolsFolder(named) : named);
    return input.positionals.length === 0 ? list(input, project) : add(input, project);
  },
};

export default command;
