/** A program that appends until the disk refuses, makes room if it can, and prints what it saw. */
import { openLedger } from "../../src/evidence/ledger.ts";
import { verifyLedger } from "../../src/evidence/verify.ts";
import { refusal } from "./entries.ts";

const [root, mode] = Deno.args;
const ledger = openLedger(root, {});
if (mode === "full") Deno.writeFileSync(`${root}/ballast`, new Uint8Array(32768));
let [appended, error] = [0, undefined];
while (!error && appended < 1000) {
  await ledger.append(refusal(`call${appended}`)).then(
    () => appended++,
    (thrown) => error = thrown,
  );
}
if (mode === "full") {
  Deno.removeSync(`${root}/ballast`);
  await ledger.append(refusal("afterwards"));
}
const { fault, records } = await verifyLedger(root);
console.log(
  JSON.stringify({ code: error?.code, message: error?.message, appended, fault, records }),
);
