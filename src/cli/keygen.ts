import { writeKeyPair } from "../signing/private_key.ts";
import { type Command, EXIT, usageError } from "./command.ts";
import { printJson, printTable } from "./print.ts";
import { pathFlag } from "./signing_flags.ts";

const command: Command = {
  usage: ["keygen --out DIR"],
  description: "Makes a P-256 key pair, for signing manifests or the ledger. Never overwrites one.",
  flags: { out: { value: "DIR", help: "The folder for private.pem (mode 0600) and public.pem" } },
  examples: ["toolclad keygen --out keys"],
  async run(input) {
    const dir = pathFlag(input, "out");
    if (dir === undefined || input.positionals.length + input.rest.length > 0) {
      throw usageError("keygen takes only --out DIR, the folder for the two keys");
    }
    const pair = await writeKeyPair(dir);
    if (input.json) printJson(pair);
    else printTable(Object.entries(pair).map(([name, value]) => [name.replace("_", " "), value]));
    return EXIT.ok;
  },
};

export default command;
