import { quoted, suggestion, visible } from "../core/text.ts";
import {
  answerRequest,
  type Approval,
  describeState,
  findApproval,
  pendingRequests,
} from "../policy/approvals/desk.ts";
import { ApprovalStore } from "../policy/approvals/store.ts";
import { describePlan } from "../policy/approvals/describe.ts";
import { accountName } from "./account.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { projectEvidence } from "./evidence/options.ts";
import { TOOLS_FLAG } from "./operator.ts";
import { print, printJson, printTable } from "./print.ts";

const ACTIONS = ["list", "show", "grant", "deny"];

function list(input: Input, store: ApprovalStore, root: string): void {
  const requests = pendingRequests(store);
  if (input.json) return printJson(requests);
  if (requests.length === 0) return print(`No call is waiting for approval in ${visible(root)}`);
  // A command cut to fit a row could mislead, so only `show` prints it.
  printTable([
    ["ID", "CALLER", "TOOL", "RISK", "EXPIRES"],
    ...requests.map((
      { id, plan, expires_at },
    ) => [id, plan.principal, plan.tool, plan.risk_tier, expires_at]),
  ]);
}

function show(input: Input, approval: Approval): void {
  if (input.json) return printJson(approval);
  print(`Approval ${approval.id}: ${describeState(approval)}`);
  const { request, state } = approval;
  if (!request) return;
  if (state === "pending") print(`Expires:     ${visible(request.expires_at)}`);
  print(describePlan(request.plan));
}

function approver(input: Input): string {
  const named = input.text("by");
  if (named?.trim() === "") throw usageError("--by needs a name");
  return named ?? accountName();
}

function parseAction(input: Input): { action: string; id: string } {
  const [action = "", ...ids] = [...input.positionals, ...input.rest];
  if (!ACTIONS.includes(action)) {
    const hint = suggestion(action, ACTIONS);
    throw usageError(`approvals needs list, show, grant or deny${hint ? `; ${hint}` : ""}`);
  }
  const wanted = action === "list" ? 0 : 1;
  if (ids.length > wanted) throw usageError(`unexpected ${quoted(ids[wanted]!)}`);
  if (ids.length < wanted) throw usageError(`approvals ${action} needs a request's ID`);
  return { action, id: ids[0] ?? "" };
}

const command: Command = {
  usage: [
    "approvals list",
    "approvals show ID",
    "approvals grant ID [--by NAME]",
    "approvals deny ID [--by NAME] [--reason TEXT]",
  ],
  description: "Answers the calls that wait under `serve --approvals queue`. " +
    "A grant is for one run of the call that `show` prints.",
  flags: {
    ...TOOLS_FLAG,
    by: { value: "NAME", help: "The approver's name for the record (default: your login name)" },
    reason: { value: "TEXT", help: "Why the call is denied; the caller is told" },
  },
  examples: ["toolclad approvals list", "toolclad approvals grant 3f9c2a71d0b4"],
  run(input) {
    const { action, id } = parseAction(input);
    const { root } = projectEvidence(input);
    const store = new ApprovalStore(root, { create: false });
    if (action === "list") list(input, store, root);
    else if (action === "show") show(input, findApproval(store, id));
    else {
      const outcome = action === "grant" ? "granted" : "denied";
      const verdict = { outcome, by: approver(input), reason: input.text("reason") } as const;
      show(input, answerRequest(store, id, verdict));
    }
    return EXIT.ok;
  },
};

export default command;
