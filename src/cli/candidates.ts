/** What may come next on a command line. */
import { own, type Table } from "../core/data.ts";
import type { Operation } from "../manifest/contract.ts";
import { COMMON_FLAGS } from "./arguments.ts";
import type { Command, Flag } from "./command.ts";

export type Commands = Table<{ load(): Promise<{ default: Command }> }>;

/** A shell inserts a candidate as it is, so none may hold what it would expand or run. */
const INERT = /^[\w.,:=+@/-]+$/;

interface Typed {
  readonly positionals: string[];
  readonly values: Map<string, string[]>;
  /** The flag whose value is being typed. */
  readonly pending: string | undefined;
}

function read(words: readonly string[], flags: Table<Flag>): Typed {
  const [positionals, values] = [[] as string[], new Map<string, string[]>()];
  let pending: string | undefined;
  for (const word of words) {
    const [, name, inline] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const [flag, value] = pending ? [pending, word] : [name, inline];
    if (flag === undefined) positionals.push(word);
    else if (value !== undefined) values.set(flag, [...values.get(flag) ?? [], value]);
    pending = flag !== undefined && value === undefined && own(flags, flag)?.value
      ? flag
      : undefined;
  }
  return { positionals, values, pending };
}

async function operationsIn({ values }: Typed): Promise<ReadonlyMap<string, Operation>> {
  const { openToolbox } = await import("../toolbox/toolbox.ts");
  return (await openToolbox(values.get("tools")?.at(-1))).snapshot().operations;
}

async function argumentsOf(typed: Typed, word: string): Promise<string[]> {
  const [tool = "", sub] = typed.positionals;
  const operation = /[/\\]|\.toml$/.test(tool)
    ? (await import("../toolbox/load_file.ts")).readManifest(tool, {}).contract.operations
      .find(({ subCommand }) => subCommand === sub)
    : (await operationsIn(typed)).get(tool);
  const given = (typed.values.get("arg") ?? []).map((pair) => pair.split("=")[0]);
  return [...operation?.args.values() ?? []].flatMap(({ name, type, definition }) => {
    if (!word.startsWith(`${name}=`)) {
      return given.includes(name) && !definition.list ? [] : [`${name}=`];
    }
    const choices = definition.allowed ?? (type === "boolean" ? [true, false] : []);
    return choices.map((choice) => `${name}=${choice}`);
  });
}

/** The words that a command's usage lines give at this place, such as `list` for `evidence`. */
async function positionalsOf({ usage }: Command, typed: Typed): Promise<string[]> {
  const { length } = typed.positionals;
  const lines = usage.map((line) => line.split(" ").slice(1))
    .filter((words) => typed.positionals.every((word, index) => word === words[index]));
  const next = lines.flatMap((words) =>
    words[length]?.replace(/[[\]]|\.\.\./g, "").split("|") ?? []
  );
  const takesTool = next.includes("FILE") && next.includes("NAME");
  return [
    ...next.filter((word) => /^[a-z]/.test(word)),
    ...takesTool ? (await operationsIn(typed)).keys() : [],
  ];
}

async function everyCandidate(
  before: readonly string[],
  word: string,
  commands: Commands,
): Promise<string[]> {
  const [name, ...words] = before;
  if (name === undefined) return [...Object.keys(commands), "--help", "--version"];
  const command = (await own(commands, name)?.load())?.default;
  if (!command || words.includes("--")) return [];
  const flags = { ...command.flags, ...COMMON_FLAGS };
  const typed = read(words, flags);
  if (typed.pending === "arg") return await argumentsOf(typed, word);
  if (typed.pending) {
    return flags[typed.pending]!.value!.split("|").filter((it) => /^[a-z][\w-]*$/.test(it));
  }
  return word.startsWith("-")
    ? Object.keys(flags).map((flag) => `--${flag}`)
    : await positionalsOf(command, typed);
}

/** `words` follow `toolclad`, and the last is the one being typed. None means a file's name. */
export async function candidates(words: readonly string[], commands: Commands): Promise<string[]> {
  const word = words.at(-1)!;
  // A folder without tools, or with a broken one, is no error here.
  const all = await everyCandidate(words.slice(0, -1), word, commands).catch(() => []);
  return [...new Set(all)].filter((candidate) =>
    candidate.startsWith(word) && INERT.test(candidate)
  );
}
