/** Where a command puts each argument's value, which decides the rules that it must meet. */
import type { Usage } from "../args/declare.ts";
import type { DeclaredArg } from "../args/spec.ts";
import { itemsOf } from "../data.ts";
import { readsAtFiles } from "../programs.ts";
import { type CommandTemplate, stagesOf, textTokens } from "./command.ts";
import { placeholderNames } from "./placeholders.ts";
import type { Token } from "./tokens.ts";

function namesIn(token: Token, command: CommandTemplate): string[] {
  if (token.kind === "literal") return [];
  if (token.kind === "mapping") return [token.arg];
  const used = token.kind === "text"
    ? placeholderNames(token.parts)
    : token.when.flat().map(({ name }) => name);
  const inner = token.kind === "text" ? [] : token.tokens.flatMap((each) => namesIn(each, command));
  return inner.concat(used.map((name) => {
    const slot = command.slots.get(name);
    return slot && "arg" in slot ? slot.arg.name : name;
  }));
}

/** The names that reach any stage. `undefined` for an executor, which gets every argument. */
export function namesUsedBy(command: CommandTemplate): Set<string> | undefined {
  if (command.form === "executor") return undefined;
  return new Set([
    ...itemsOf(command.stdin?.name),
    ...command.env.flatMap(([, parts]) => placeholderNames(parts)),
    ...stagesOf(command).flatMap((stage) => stage.tokens.flatMap((token) => namesIn(token, stage))),
  ]);
}

export function usageIn(command: CommandTemplate): (arg: DeclaredArg) => Usage {
  const [inArgv, startsToken, namesFiles] = [
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
  ];
  for (const { tokens, program } of stagesOf(command)) {
    const readsFiles = readsAtFiles(program);
    for (const parts of textTokens(tokens)) {
      // Placeholders before a value may all be empty, so only literal text keeps it from the start.
      const isExposed = typeof parts[0] !== "string" || /^-+$/.test(parts[0]);
      for (const name of placeholderNames(parts)) {
        inArgv.add(name);
        if (isExposed) startsToken.add(name);
        if (readsFiles) namesFiles.add(name);
      }
    }
  }
  return ({ name }) => ({
    whitespaceHonoured: command.form === "exec",
    inArgv: inArgv.has(name),
    startsToken: startsToken.has(name),
    readsAtFiles: namesFiles.has(name),
  });
}
