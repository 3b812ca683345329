/** Rules about how arguments are declared. */
import { ARG_TYPES } from "../../core/args/types.ts";
import type { Contract } from "../../manifest/contract.ts";
import { guessKind } from "../guess_kind.ts";
import { type Rule, writtenArgs } from "./subject.ts";

/** Which of `[args]` reach the tool. An executor, a server and a callback get them all. */
function usedArgs({ backend, spec, args, commands }: Contract): Iterable<string> {
  if (!commands) return backend.commands ? [] : spec.used ?? args.keys();
  return commands.flatMap(({ args, parent }) =>
    [...args.keys()].filter((name) => parent!.place(["args", name])[0] === "args")
  );
}

export const unusedArgument: Rule = ({ contract }, report) => {
  const used = new Set(usedArgs(contract));
  const { backend } = contract;
  const isPlain = !contract.commands && !contract.parent;
  for (const name of contract.args.keys()) {
    if (used.has(name)) continue;
    report(
      ["args", name],
      `argument '${name}' is never used, so its value changes nothing`,
      backend.commands
        ? `move it to [${backend.name}.commands.NAME.args], or remove it`
        : `use {${name}} in ${isPlain ? `[${backend.name}]` : "a command"}, or remove it`,
    );
  }
};

export const undescribedArgument: Rule = ({ contract }, report) => {
  // A model sees only a session's whole line, never the groups in it.
  if (contract.operations.some(({ line }) => line)) return;
  for (const [{ name, definition }, at] of writtenArgs(contract)) {
    if (definition.description?.trim()) continue;
    const help = 'add description = "...", which is all that a model is told about it';
    report(at, `argument '${name}' has no description`, help);
  }
};

export const secretAsArgument: Rule = ({ contract }, report) => {
  for (const [{ name, type, definition }, at] of writtenArgs(contract)) {
    const settled = definition.sensitive !== undefined || definition.allowed;
    if (settled || !ARG_TYPES[type].plainText || guessKind(name) !== "secret") continue;
    report(
      at,
      `argument '${name}' looks like a secret, and would be shown in envelopes and the ledger`,
      `use {_secret:${name}} in an env table or a header; if callers must send it, add sensitive = true`,
    );
  }
};

export const ignoredPattern: Rule = ({ contract }, report) => {
  for (const [{ name, type, pattern }, at] of writtenArgs(contract)) {
    if (!pattern || !ARG_TYPES[type].closed) continue;
    report(
      [...at, "pattern"],
      `the pattern of argument '${name}' checks nothing: the type ${type} ignores it`,
      "remove it, and list the values in allowed",
    );
  }
};
