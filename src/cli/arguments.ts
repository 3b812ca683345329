import { own } from "../core/data.ts";
import { quoted, suggestion } from "../core/text.ts";
import { type Command, type Flag, type Input, usageError } from "./command.ts";

/** The flags that every subcommand takes. */
export const COMMON_FLAGS: Readonly<Record<string, Flag>> = {
  json: { help: "Print the result, or the error, as JSON" },
  help: { help: "Show this help" },
};

/** Parses a subcommand's part of the command line. `signal` is made only if it is used. */
export function parseInput(args: string[], command: Command, signal: () => AbortSignal): Input {
  const flags = { ...command.flags, ...COMMON_FLAGS };
  const values = new Map<string, string[]>();
  const positionals: string[] = [];
  const rest = [...args];
  // By hand: `node:util` is slow to load on Deno, and the fallback's `parseArgs` gives no tokens.
  for (let word = rest.shift(); word !== undefined && word !== "--"; word = rest.shift()) {
    if (word === "-" || !word.startsWith("-")) {
      positionals.push(word);
      continue;
    }
    const [, spelled = word, inline] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
    const name = spelled === "-h" ? "help" : spelled.replace(/^--/, "");
    const flag = own(flags, name);
    if (!flag) {
      const hint = suggestion(spelled, Object.keys(flags).map((known) => `--${known}`));
      throw usageError(`unknown flag ${quoted(spelled)}${hint ? `; ${hint}` : ""}`);
    }
    const value = inline ?? (flag.value && !rest[0]?.startsWith("--") ? rest.shift() : undefined);
    if (flag.value && value === undefined) {
      throw usageError(`--${name} needs a value: ${flag.value}`);
    }
    if (!flag.value && value !== undefined) throw usageError(`--${name} takes no value`);
    if (flag.value && !flag.multiple && values.has(name)) {
      throw usageError(`--${name} may be given only once`);
    }
    values.set(name, [...values.get(name) ?? [], value ?? ""]);
  }
  return {
    positionals,
    rest,
    json: values.has("json"),
    has: (flag) => values.has(flag),
    text: (flag) => values.get(flag)?.at(-1),
    all: (flag) => values.get(flag) ?? [],
    get signal() {
      return signal();
    },
  };
}
