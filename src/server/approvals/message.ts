/** What the webhook is told: `text` for Slack or Mattermost, and the same facts for a program. */
import { counted, escapeCharacter, visible } from "../../core/text.ts";
import type { TeamRequest } from "./request.ts";

const MOST_CHARACTERS = 500;

/**
 * Someone else's text, as code, where neither chat looks for formatting or `@channel`. Slack reads
 * `<` and entities even there, and Mattermost would show an entity as it is, so those get escapes.
 */
function code(text: string): string {
  if (text.length <= MOST_CHARACTERS) {
    return `\`${visible(text).replace(/[`<]|&(?=#?\w+;)/g, escapeCharacter)}\``;
  }
  // The end is kept, because a long script is followed by the values that the caller chose.
  const half = MOST_CHARACTERS / 2;
  return `${code(text.slice(0, half))} (middle left out) ${code(text.slice(-half))}`;
}

function lines({ id, state, plan, answers, required, expires_at }: TeamRequest): string[] {
  const hosts = Object.keys(plan.hosts ?? {}).join(", ");
  const call = `${code(plan.tool)}${hosts && ` on ${code(hosts)}`}`;
  const whose = `${call} for ${code(plan.principal)} (request ${id})`;
  const last = answers.at(-1);
  if (state === "expired") return [`Expired, and did not run: ${whose}`];
  if (state === "cancelled") return [`Cancelled, and did not run: ${whose}`];
  if (!last) {
    return [
      `Approval needed: ${code(plan.principal)} asks to run ${call} (${plan.risk_tier} risk)`,
      code(plan.command),
      `It needs ${counted(required, "approval")} by ${
        expires_at.slice(0, 19).replace("T", " ")
      } UTC.`,
    ];
  }
  const verdict = last.outcome === "denied" ? "Denied" : "Approved";
  const tally = required > 1 && state !== "denied" ? ` (${answers.length} of ${required})` : "";
  return [
    `${verdict} by ${code(last.by)}${tally}: ${whose}`,
    ...last.reason ? [`Reason: ${code(last.reason)}`] : [],
  ];
}

/** A plan is already redacted. `url` is the request's page, which the queue on disk lacks. */
export function messageAbout(request: TeamRequest, url: string | undefined): object {
  const { id, state, plan, answers, required, requested_at, expires_at } = request;
  const event = state !== "pending" ? state : answers.length > 0 ? "answered" : "requested";
  return {
    text: [...lines(request), url ?? code(`toolclad approvals show ${id}`)].join("\n"),
    // Slack would otherwise fetch a URL that a caller put in the command.
    unfurl_links: false,
    unfurl_media: false,
    webhook_version: 1,
    event: `approval.${event}`,
    url,
    approval: {
      ...{ id, state, requested_at, expires_at, required },
      ...{ principal: plan.principal, tool: plan.tool, risk_tier: plan.risk_tier },
      scan_id: plan.scan_id,
      hosts: plan.hosts && Object.keys(plan.hosts),
      answers: answers.map(({ groups: _, ...answer }) => answer),
    },
  };
}
