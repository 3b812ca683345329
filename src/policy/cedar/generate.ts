import type { Operation } from "../../manifest/contract.ts";
import { actionOf, cedarString, entityText, resourceOf } from "./names.ts";
import { approvalDemand } from "../gate.ts";

/** Manifests' text appears only inside strings, never in a comment, which it could end. */
function policiesFor(operation: Operation): string[] {
  const scope = [
    "principal",
    `action == ${entityText(actionOf(operation))}`,
    `resource == ${entityText(resourceOf(operation))}`,
  ].join(",\n  ");
  const id = (purpose: string): string => `@id(${cedarString(`${purpose}:${operation.name}`)})`;
  const permit = `// risk_tier '${operation.riskTier}'\n${id("permit")}\npermit (\n  ${scope}\n);`;
  const demand = approvalDemand(operation.humanApproval, operation.riskTier);
  if (demand === undefined) return [permit];
  const unless = "unless { context.has_human_approval };";
  return [permit, `// ${demand}\n${id("approval")}\nforbid (\n  ${scope}\n)\n${unless}`];
}

/** Policies that allow what the manifests alone would allow: a start for the operator to narrow. */
export function generatePolicies(operations: readonly Operation[]): string {
  return operations.flatMap(policiesFor).join("\n\n");
}
