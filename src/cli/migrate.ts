import { migratePath, type Outcome } from "../authoring/migrate/files.ts";
import { formatProblem } from "../core/problems.ts";
import { visible } from "../core/text.ts";
import { type Command, EXIT, usageError } from "./command.ts";
import { errorJson, print, printError, printJson } from "./print.ts";

function stateOf({ diff, written, decisions }: Outcome): string {
  const state = written ? "migrated" : diff ? "would change; --write applies it" : "unchanged";
  const count = decisions.length;
  return count === 0 ? state : `${state}; ${count} decision${count > 1 ? "s" : ""} for you`;
}

function show(outcome: Outcome): void {
  const { file, diff, changes, decisions, resign, error } = outcome;
  if (error) return printError(`${visible(file)}: ${error.message}`);
  print([
    `${diff}${visible(file)}: ${stateOf(outcome)}`,
    ...changes.map(({ key, message }) => visible(`  ${key}: ${message}`)),
    ...resign ? ["  note: it is signed, and once changed must be signed again: toolclad sign"] : [],
    ...decisions.map((decision) => `decision: ${formatProblem(decision)}`),
    ...diff ? [""] : [],
  ].join("\n"));
}

const command: Command = {
  usage: ["migrate FILE|DIR... [--write]"],
  description: "Shows how old manifests become current ones, keeping comments and layout. " +
    "Nothing is loosened: what needs your decision is listed, and the exit code is then 1.",
  flags: { write: { help: "Apply the changes" } },
  examples: ["toolclad migrate tools", "toolclad migrate tools/nmap_scan.clad.toml --write"],
  async run(input) {
    const paths = [...input.positionals, ...input.rest];
    if (paths.length === 0) throw usageError("name a manifest or a folder: toolclad migrate tools");
    const outcomes: Outcome[] = [];
    for (const path of paths) outcomes.push(...await migratePath(path, input.has("write")));
    const ok = outcomes.every(({ error, decisions }) => !error && decisions.length === 0);
    if (input.json) {
      const files = outcomes.map((one) => ({ ...one, error: one.error && errorJson(one.error) }));
      printJson({ ok, files, error: files.find(({ error }) => error)?.error });
    } else outcomes.forEach(show);
    return ok ? EXIT.ok : EXIT.refused;
  },
};

export default command;
