/** A program that records calls, and prints each one's id once it has returned. */
import { mkdirSync, writeFileSync } from "node:fs";
import { openLedger } from "../../src/evidence/ledger.ts";
import { platform } from "../../src/platform/mod.ts";
import { intent, result } from "./entries.ts";

const [root, name, calls] = platform.args;
const ledger = openLedger(root, {});
platform.writeStdout("ready\n");
for await (const _ of platform.readStdin()) break;
for (let n = 0; n < Number(calls); n++) {
  const id = `${name}_${n}_`;
  // Records that span pages can be torn by a kill, and frequent rollovers add their own races.
  await ledger.append(intent(id, { text: "x".repeat(n % 5 === 0 ? 20_000 : 10) }));
  if (n % 40 === 39) await ledger.append({ kind: "rollover" });
  mkdirSync(`${root}/${id}-echo`);
  writeFileSync(`${root}/${id}-echo/scan.txt`, id);
  await ledger.append(result(id, `${id}-echo/scan.txt`));
  platform.writeStdout(`${id}\n`);
  await new Promise((resolve) => setTimeout(resolve, 0));
}
