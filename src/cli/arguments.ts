import { parseArgs } from "node:util";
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
  const options = Object.fromEntries(
    Object.entries(flags).map((
      [name, { value }],
    ) => [name, { type: value ? "string" as const : "boolean" as const }]),
  );
  const { tokens } = parseArgs({
    args,
    options,
    strict: false,
    allowPositionals: true,
    tokens: true,
  });
  const values = new Map<string, string[]>();
  const positionals: string[] = [];
  let rest: string[] | undefined;
  for (const token of tokens) {
    if (token.kind === "option-terminator") rest = [];
    else if (token.kind === "positional") (rest ?? positionals).push(token.value);
    else {
      const name = token.rawName === "-h" ? "help" : token.name;
      const flag = own(flags, name);
      if (!flag) {
        const hint = suggestion(token.rawName, Object.keys(flags).map((known) => `--${known}`));
        throw usageError(`unknown flag ${quoted(token.rawName)}${hint ? `; ${hint}` : ""}`);
      }
      const swallowedFlag = !token.inlineValue && token.value?.startsWith("--");
      if (flag.value && (token.value === undefined || swallowedFlag)) {
        throw usageError(`--${name} needs a value: ${flag.value}`);
      }
      if (!flag.value && token.value !== undefined) throw usageError(`--${name} takes no value`);
      if (flag.value && !flag.multiple && values.has(name)) {
        throw usageError(`--${name} may be given only once`);
      }
      values.set(name, [...values.get(name) ?? [], token.value ?? ""]);
    }
  }
  return {
    positionals,
    rest: rest ?? [],
    json: values.has("json"),
    has: (flag) => values.has(flag),
    text: (flag) => values.get(flag)?.at(-1),
    all: (flag) => values.get(flag) ?? [],
    get signal() {
      return signal();
    },
  };
}
