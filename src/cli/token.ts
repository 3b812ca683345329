import { counted, quoted, visible } from "../core/text.ts";
import { resolve } from "../platform/path.ts";
import { addToken, listTokens, removeTokens } from "../server/auth/token_edits.ts";
import { type Command, EXIT, usageError } from "./command.ts";
import { print, printJson, printTable } from "./print.ts";

const command: Command = {
  usage: ["token add NAME", "token list", "token remove NAME|ID"],
  description: "Edits the token file of `serve --http`, which a running server reads again. " +
    "A new token is printed once, and only its hash is stored.",
  flags: { "token-file": { value: "FILE", help: "The token file (default: ./tokens.toml)" } },
  examples: ["toolclad token add scanner", "toolclad token remove scanner"],
  run(input) {
    const [action, ...names] = [...input.positionals, ...input.rest];
    const file = resolve(input.text("token-file") ?? "tokens.toml");
    const [name = ""] = names;
    if (action === "list" && names.length === 0) {
      const tokens = listTokens(file);
      if (input.json) printJson({ tokens });
      else if (tokens.length === 0) print(`there is no token in ${visible(file)}`);
      else printTable([["ID", "CALLER"], ...tokens.map(({ id, caller }) => [id, caller])]);
    } else if ((action !== "add" && action !== "remove") || names.length !== 1) {
      throw usageError(`expected: toolclad ${command.usage.join(", or toolclad ")}`);
    } else if (action === "remove") {
      const removed = removeTokens(file, name);
      if (input.json) printJson({ removed });
      else print(`removed ${counted(removed.length, "token")} of ${quoted(removed[0]!.caller)}`);
    } else if (name === "" || name !== visible(name.trim())) {
      throw usageError(
        `a caller's name is visible text with no space at either end, not ${quoted(name)}`,
      );
    } else {
      const added = addToken(file, name);
      if (input.json) printJson(added);
      else print(added.token);
    }
    return EXIT.ok;
  },
};

export default command;
