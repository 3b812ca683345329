import { ToolCladError } from "../core/errors.ts";
import { quoted, suggestion, visible } from "../core/text.ts";
import {
  answerRequest,
  type Approval,
  describeState,
  findApproval,
  pendingRequests,
} from "../policy/approvals/desk.ts";
import { type ApprovalRequest, ApprovalStore } from "../policy/approvals/store.ts";
import { describePlan } from "../policy/approvals/describe.ts";
import { accountName } from "./account.ts";
import { actAt, TOKEN_VARIABLE, waitingAt } from "./approvals_server.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { projectEvidence } from "./evidence/options.ts";
import { TOOLS_FLAG } from "./operator.ts";
import { print, printJson, printTable } from "./print.ts";

const ACTIONS = ["list", "show", "grant", "deny"];

type Waiting = Pick<ApprovalRequest, "id" | "plan" | "expires_at">;

function list(input: Input, requests: readonly Waiting[], place: string): void {
  if (input.json) return printJson(requests);
  if (requests.length === 0) return print(`No call is waiting for approval ${visible(place)}`);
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

async function throughServer(input: Input, action: string, id: string): Promise<void> {
  const stray = ["by", "tools"].find((flag) => input.has(flag));
  if (stray) throw usageError(`--${stray} does not apply with --server, which goes by your token`);
  if (action === "list") list(input, await waitingAt(input), `at ${input.text("server")}`);
  else await actAt(input, action, id);
}

function throughFiles(input: Input, action: string, id: string): void {
  const { root, config } = projectEvidence(input);
  if (config.approvals?.approvers) {
    throw new ToolCladError(
      "approval_required",
      "[approvals] approvers is set, so requests wait in the server, and only an approver's " +
        `token answers them: give --server URL, and set ${TOKEN_VARIABLE}`,
    );
  }
  const store = new ApprovalStore(root, { create: false });
  if (action === "list") list(input, pendingRequests(store), `in ${root}`);
  else if (action === "show") show(input, findApproval(store, id));
  else {
    const outcome = action === "grant" ? "granted" : "denied";
    const verdict = { outcome, by: approver(input), reason: input.text("reason") } as const;
    show(input, answerRequest(store, id, verdict));
  }
}

const command: Command = {
  usage: [
    "approvals list [--server URL]",
    "approvals show ID [--server URL]",
    "approvals grant ID [--server URL | --by NAME] [--reason TEXT]",
    "approvals deny ID [--server URL | --by NAME] [--reason TEXT]",
  ],
  description: "Answers the calls that wait under `serve --approvals queue`, or for the " +
    "approvers of a server. A grant is for one run of the call that `show` prints.",
  flags: {
    ...TOOLS_FLAG,
    server: {
      value: "URL",
      help: `Ask this server, as the approver whose token is in ${TOKEN_VARIABLE}`,
    },
    by: { value: "NAME", help: "The approver's name for the record (default: your login name)" },
    reason: {
      value: "TEXT",
      help: "Why you answer so; the caller is told the reason for a denial",
    },
  },
  examples: [
    "toolclad approvals list",
    "toolclad approvals grant 3f9c2a71d0b4",
    "toolclad approvals grant 3f9c2a71d0b4 --server https://tools.example.com",
  ],
  async run(input) {
    const { action, id } = parseAction(input);
    await (input.has("server") ? throughServer : throughFiles)(input, action, id);
    return EXIT.ok;
  },
};

export default command;
