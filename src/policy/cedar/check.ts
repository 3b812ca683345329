import { type Problem, ToolCladError } from "../../core/errors.ts";
import type { Operation } from "../../manifest/contract.ts";
import { loadCedar } from "./engine.ts";
import type { PolicyFile } from "./files.ts";
import { type EngineError, engineProblem, parsePolicies, policySet } from "./parse.ts";
import { cedarSchema } from "./schema.ts";

export interface PolicyReport {
  readonly policies: string[];
  readonly errors: Problem[];
  readonly warnings: Problem[];
}

/** Advice in terms of tools, where the engine's own would mislead. */
function adviceFor({ message, help }: EngineError): string | null {
  if (/attribute `args\..* not found/.test(message)) {
    return "that action has no such argument: check the spelling, name the action in the " +
      "policy's scope, or test with `context.args has ...` first";
  }
  if (/expected .*ipaddr but saw \{.*text: String/.test(message)) {
    return "a scope_target or url may hold a name, so its address is optional: write " +
      "`context.args.X has ip && context.args.X.ip.isInRange(...)`";
  }
  return help;
}

/** Validates policies against the tools' schema. Throws if they do not parse. */
export async function checkPolicies(
  files: readonly PolicyFile[],
  operations: readonly Operation[],
): Promise<PolicyReport> {
  const cedar = await loadCedar();
  const policies = parsePolicies(cedar, files);
  const schema = cedarSchema(operations);
  const answer = cedar.validate({ schema: schema.text, policies: policySet(policies) });
  if (answer.type === "failure") {
    const causes = answer.errors.map(({ message }) => message).join("; ");
    const message = `the manifests' [tool.cedar] names do not make a valid schema: ${causes}`;
    throw new ToolCladError("invalid_manifest", message);
  }
  // A policy that fits many actions has the same fault once for each; one is enough.
  const problems = (faults: readonly { policyId: string; error: EngineError }[]): Problem[] => {
    const distinct = new Map<string, Problem>();
    for (const { policyId, error } of faults) {
      const { file, start } = policies.get(policyId)!;
      const kind = error.message.replace(/ in context for .*/, "");
      const problem = engineProblem({ ...error, help: adviceFor(error) }, file, start);
      distinct.set(`${problem.line} ${kind}`, problem);
    }
    return [...distinct.values()].sort((a, b) =>
      a.file === b.file ? a.line! - b.line! : a.file! < b.file! ? -1 : 1
    );
  };
  return {
    policies: [...policies.keys()],
    errors: problems(answer.validationErrors),
    warnings: [...schema.warnings, ...problems(answer.validationWarnings)],
  };
}
