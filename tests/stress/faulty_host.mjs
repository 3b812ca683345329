// Keeps one toolbox open through a fault of its host, and prints how each call ended.
import { execFileSync } from "node:child_process";
import { closeSync, openSync, readdirSync, rmSync, writeFileSync, writeSync } from "node:fs";
import process from "node:process";

const [library, fault] = process.argv.slice(2);
const { openToolbox, ToolCladError } = await import(library).then((all) => all.default ?? all);
const evidence = process.env.TOOLCLAD_EVIDENCE_DIR;

/** Each begins a fault, and gives the steps by which it ends. */
const FAULTS = {
  full() {
    try {
      writeFileSync(`${evidence}/ballast`, new Uint8Array(8 * 2 ** 20));
    } catch { /* It has taken all the room. */ }
    return [() => {}, () => {}, () => {}, () => rmSync(`${evidence}/ballast`)];
  },
  read_only() {
    execFileSync("mount", ["--bind", "-o", "ro", evidence, evidence]);
    return [() => execFileSync("umount", [evidence])];
  },
  descriptors() {
    const held = [];
    try {
      while (true) held.push(openSync("/dev/null"));
    } catch { /* None is left. */ }
    // One more is free at each step, so that a call runs out at each point where it needs one.
    const free = (count) => () => held.splice(0, count).forEach((fd) => closeSync(fd));
    return [...Array(12).fill(free(1)), free(Infinity)];
  },
};

if (fault !== "descriptors") {
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=1m,mode=700", "tmpfs", evidence]);
}
const toolbox = await openToolbox("tools", { ledger: true });
const call = (name) =>
  toolbox.call(name).then(
    ({ status, error }) => ({ name, outcome: status, message: error }),
    (thrown) => ({
      name,
      outcome: thrown instanceof ToolCladError ? thrown.code : "thrown",
      message: thrown.message,
    }),
  );

async function callAll() {
  const outcomes = [];
  for (const { name } of toolbox.list()) outcomes.push(await call(name));
  return outcomes;
}

// The other tools are first called during the fault, and so must load their code then.
const before = await call("echo");
const during = [];
for (const step of FAULTS[fault]()) {
  during.push(...await callAll());
  step();
}
const after = await callAll();
await toolbox.close();
const scratch = readdirSync(evidence).filter((name) => name.endsWith("-work"));
const verify = [...JSON.parse(process.env.CLI), "evidence", "verify", "--json"];
const verdict = JSON.parse(execFileSync(verify[0], verify.slice(1)));
writeSync(1, JSON.stringify({ before, during, after, scratch, verdict }));
