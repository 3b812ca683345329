/** What can be called in a manifest: the tool itself, or each command of its backend's section. */
import type { CommandLoading } from "../backends/backend.ts";
import { AS_DATA, declareArgs, specifyArgs } from "../core/args/declare_all.ts";
import type { CustomTypes } from "../core/args/keys.ts";
import { own } from "../core/data.ts";
import { checkName } from "../core/names.ts";
import { higherTier } from "../core/risk.ts";
import type { Findings } from "../core/toml/findings.ts";
import type { KeyPath } from "../core/toml/source.ts";
import type { Operation } from "./contract.ts";
import { checkEgress } from "./rules.ts";

/** An operation before its contract exists. */
export type OperationDraft = Omit<Operation, "contract">;

export function operationsOf(
  whole: OperationDraft,
  { customTypes, egress, findings }: {
    customTypes: CustomTypes;
    egress: boolean;
    findings: Findings;
  },
): OperationDraft[] {
  const { backend, spec, tool } = whole;
  const placeOf = (command: string): KeyPath => [backend.name, "commands", command];
  const declare: CommandLoading["declare"] = (command, all, written) => {
    const at = [...placeOf(command), "args"];
    const declared = declareArgs(all, customTypes, at, findings.error);
    // The egress rule covers what the manifest wrote, not what is built in.
    for (const arg of declared.values()) {
      if (egress && own(written, arg.name)) checkEgress(arg, [...at, arg.name], findings.error);
    }
    return specifyArgs(declared, () => AS_DATA, at, findings.error);
  };
  return backend.commands?.(spec, { findings, egress, declare }).map(
    ({ name, section, ...own }) => {
      checkName("command", name, placeOf(name), findings.error);
      // A command can only raise the tier and the approval of its tool.
      const riskTier = higherTier(tool.risk_tier, section.risk_tier);
      return {
        ...whole,
        ...own,
        name: `${tool.name}.${name}`,
        subCommand: name,
        description: section.description,
        riskTier,
        humanApproval: tool.human_approval || section.human_approval === true,
        written: { at: [...placeOf(name), "args"], args: section.args ?? {} },
      };
    },
  ) ?? [whole];
}
