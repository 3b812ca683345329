import { platform } from "../platform/mod.ts";
import { describePlan } from "../policy/approvals/describe.ts";
import { type Gate, GateDecision } from "../policy/gate.ts";
import { accountName } from "./account.ts";

async function readLine(): Promise<string> {
  let line = "";
  for await (const chunk of platform.readStdin()) {
    line += new TextDecoder().decode(chunk);
    if (/[\r\n]/.test(line)) return line.trim();
  }
  return "";
}

/** Shows the plan on the terminal and asks, for a call that needs approval. */
export const terminalGate: Gate = async (_manifest, _args, { approvalReason, preview }) => {
  if (approvalReason === undefined) return GateDecision.allow();
  platform.writeStderr(`${describePlan(preview())}\n\nRun it? [y/N] `);
  const approved = /^y(es)?$/i.test(await readLine());
  return approved
    ? GateDecision.approve(accountName())
    : GateDecision.deny("declined at the terminal");
};
