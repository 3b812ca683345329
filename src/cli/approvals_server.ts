/** `approvals --server`: the same four actions, through a server's API. */
import { type ErrorCode, messageOf, ToolCladError } from "../core/errors.ts";
import { quoted, visible, visibleLines } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { APPROVAL_ID } from "../policy/approvals/store.ts";
import { describePlan } from "../policy/approvals/describe.ts";
import type { ApprovalView } from "../server/approvals/view.ts";
import { isSecureUrl } from "../server/auth/provider.ts";
import { inTime } from "../signing/download.ts";
import { type Input, usageError } from "./command.ts";
import { print, printJson } from "./print.ts";

/** Not a flag, since other users can read a command line. */
export const TOKEN_VARIABLE = "TOOLCLAD_TOKEN";

const CODES: Readonly<Record<number, ErrorCode>> = {
  400: "usage",
  401: "policy_denied",
  403: "policy_denied",
  404: "not_found",
  409: "not_found",
  429: "busy",
};

function apiUrl(input: Input): string {
  const server = input.text("server")!;
  if (!isSecureUrl(server) || /[?@]/.test(server)) {
    const rule = "an https URL, or an http one on loopback, since your token is sent there";
    throw usageError(`--server takes ${rule}`);
  }
  return `${server.replace(/#.*/, "").replace(/(\/mcp|\/console)?\/?$/, "")}/api/approvals`;
}

async function ask(input: Input, path: string, body?: object): Promise<Record<string, unknown>> {
  const url = apiUrl(input) + path;
  const token = platform.env(TOKEN_VARIABLE)?.trim() ?? "";
  if (!/^[!-~]+$/.test(token)) throw usageError(`--server needs your token in ${TOKEN_VARIABLE}`);
  const headers = { "authorization": `Bearer ${token}`, "content-type": "application/json" };
  const sent = body && { method: "POST", body: JSON.stringify(body) };
  const [status, answer] = await inTime(async (signal) => {
    const response = await platform.fetch(url, { headers, signal, ...sent });
    return [response.status, await response.json().catch(() => undefined)] as const;
  }).catch((thrown) => {
    const doubt = body ? "; if the answer got there, 'approvals show' will say so" : "";
    throw new ToolCladError("io_error", `cannot reach ${url}: ${messageOf(thrown)}${doubt}`);
  });
  if (status === 200 && (answer?.plan || Array.isArray(answer?.approvals))) return answer;
  const why = answer?.error?.message ?? "this is not the answer of a toolclad server";
  const hint = status === 401 ? `; check ${TOKEN_VARIABLE}` : "";
  throw new ToolCladError(
    CODES[status] ?? "io_error",
    `${visible(`${why}`)} (HTTP ${status})${hint}`,
  );
}

export async function waitingAt(input: Input): Promise<ApprovalView[]> {
  return (await ask(input, "")).approvals as ApprovalView[];
}

/** Shows a request, after granting or denying it if that is the action. */
export async function actAt(input: Input, action: string, id: string): Promise<void> {
  if (!APPROVAL_ID.test(id)) throw usageError(`a request's ID is 12 hex digits, not ${quoted(id)}`);
  const answer = action === "show"
    ? await ask(input, `/${id}`)
    : await ask(input, `/${id}/${action}`, { reason: input.text("reason") });
  if (input.json) return printJson(answer);
  const { state, outcome, answers, required, expires_at, plan } = answer as ApprovalView;
  const lines = [`Approval ${id}: ${visible(outcome)}`];
  if (state === "pending") {
    const names = answers.map(({ by }) => `, ${visible(by)}`).join("");
    lines.push(
      `Expires:     ${expires_at}`,
      `Granted by:  ${answers.length} of ${required}${names}`,
    );
  }
  print(visibleLines([...lines, describePlan(plan)].join("\n")));
}
