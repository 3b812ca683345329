/** With `[approvals] approvers`, an answer counts only if a server knows who gave it. */
import { PolicyGateError } from "../../core/errors.ts";
import type { Gate } from "../gate.ts";

/** Stands in for `--approve`, a terminal and a program's gate, none of which proves who answers. */
export const noApproverGate: Gate = (_manifest, _args, { approvalReason }) => {
  throw new PolicyGateError(
    `${approvalReason}, and [approvals] approvers is set, so only they can give it: ` +
      "make the call through 'toolclad serve --http', with tokens or an identity provider",
    "approval_required",
  );
};
