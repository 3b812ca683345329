/** Approval by the person at the client. */
import type { DryRun } from "../../core/envelope.ts";
import { messageOf, PolicyGateError, ToolCladError } from "../../core/errors.ts";
import { quoted, visible } from "../../core/text.ts";
import { Postponement } from "../../pipeline/wait.ts";
import { describePlan } from "../../policy/approvals/describe.ts";
import { type GateContext, GateDecision } from "../../policy/gate.ts";
import { newHandle } from "../../state/handles.ts";
import type { Records, State } from "../../state/state.ts";
import type { Exchange } from "../exchange.ts";
import { type ElicitRequestFormParams, inputRequired, type InputRequiredResult } from "../sdk.ts";
import type { Job } from "./job.ts";

/** How long a person has to answer. */
export const ANSWER_WITHIN_MS = 10 * 60_000;
/** The key of our question among a reply's input requests. */
export const QUESTION_KEY = "approval";

/** Thrown through the runtime when the question has to go out as the request's reply. */
export class Question extends Postponement {
  readonly reply: InputRequiredResult;

  constructor(reply: InputRequiredResult) {
    super();
    this.reply = reply;
  }
}

function questionAbout(plan: DryRun): ElicitRequestFormParams {
  return {
    mode: "form",
    message: `Allow this call?\n\n${describePlan(plan)}`,
    // A box to tick, so that a client which accepts every form unseen approves nothing.
    requestedSchema: {
      type: "object",
      properties: { approve: { type: "boolean", title: "Run it, once", default: false } },
      required: ["approve"],
    },
  };
}

function judge(answer: unknown, principal: string): GateDecision {
  const { action, content } = (answer ?? {}) as {
    action?: unknown;
    content?: { approve?: unknown };
  };
  if (action === "accept" && content?.approve === true) {
    return GateDecision.approve(`user of ${principal}`);
  }
  return GateDecision.deny(
    `the user ${action === "cancel" ? "dismissed the prompt" : "declined"}; ` +
      "do not repeat the call unless they ask for it",
  );
}

export class Elicitor {
  /** The fingerprint of the plan that each open question showed. */
  readonly #tickets: Records<string>;

  constructor(state: State) {
    this.#tickets = state.records("ticket", { count: 1000, lifetimeMs: ANSWER_WITHIN_MS });
  }

  /** Judges the answer that a request brought. Its ticket is spent, whatever the outcome. */
  redeem({ retry, principal }: Exchange): (context: GateContext) => Promise<GateDecision> {
    const spent = this.#spend(principal, typeof retry?.ticket === "string" ? retry.ticket : "");
    // A call that is refused before its gate never looks.
    spent.catch(() => {});
    return async (context) => {
      const shown = await spent;
      if (shown === context.preview().fingerprint) return judge(retry?.answer, principal);
      const fault = shown === undefined
        ? "this approval was never asked for, has been used or has expired"
        : "this approval was asked for other arguments or another version of the tool";
      throw new PolicyGateError(`${fault}: call again without it`, "approval_required");
    };
  }

  async ask(
    context: GateContext,
    { asking, principal }: Exchange,
    job: Job,
  ): Promise<GateDecision> {
    const plan = context.preview();
    const unanswered = (why: string): Error =>
      new PolicyGateError(
        `${context.approvalReason}, and ${why}. The operator can approve calls of ` +
          `${quoted(plan.tool)} from a terminal by serving with --approvals queue`,
        "approval_required",
      );
    if (asking.kind === "impossible") {
      throw unanswered("this client cannot be asked, as it does not support form elicitation");
    }
    if (asking.kind === "retry") {
      const requestState = newHandle();
      // A `put` is repeated if in doubt, which could bring a spent ticket back.
      await this.#tickets.swap(principal, requestState, undefined, plan.fingerprint);
      throw new Question(inputRequired({
        requestState,
        inputRequests: { [QUESTION_KEY]: inputRequired.elicit(questionAbout(plan)) },
      }));
    }
    job.enter("awaiting_approval");
    const answer = await asking.ask(questionAbout(plan), job.signal).catch((thrown) => {
      if (job.signal.aborted) throw new ToolCladError("cancelled", "cancelled before it started");
      throw unanswered(`the client gave no answer (${visible(messageOf(thrown).slice(0, 200))})`);
    });
    return judge(answer, principal);
  }

  async #spend(principal: string, ticket: string): Promise<string | undefined> {
    const shown = await this.#tickets.get(principal, ticket);
    return await this.#tickets.swap(principal, ticket, shown, undefined) ? shown : undefined;
  }
}
