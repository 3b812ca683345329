/** The plan stage: the only maker of a `Plan`. */
import type { ArgSpec } from "../core/args/spec.ts";
import type { Plan, ValidArgs } from "../core/call.ts";
import { itemsOf, own } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { evidenceRoot } from "../evidence/root.ts";
import { outputPathFor } from "../evidence/store.ts";
import { allArgs, type Operation } from "../manifest/contract.ts";
import { DEFAULT_MAX_BYTES } from "../output/keys.ts";
import { platform } from "../platform/mod.ts";
import { basename, dirname, join } from "../platform/path.ts";
import { realForm } from "../project/roots.ts";
import type { Setting } from "../project/snapshot.ts";
import { isConfined } from "./confinement.ts";
import { REQUEST_BUILDERS } from "./requests.ts";

/** Who is calling, and which call it is. */
export interface Identity {
  readonly principal: string;
  readonly scanId: string;
}

export function newIdentity(principal = "local"): Identity {
  if (typeof principal !== "string" || principal === "") {
    throw new ToolCladError("usage", "the principal must be a name: a string that is not empty");
  }
  return { principal, scanId: `${Math.floor(Date.now() / 1000)}-${platform.randomHex(16)}` };
}

export function sensitiveArgs(operation: Operation): ArgSpec[] {
  return allArgs(operation).filter(({ definition }) => definition.sensitive);
}

/** The values of the sensitive arguments. A plan's `secrets` begin with these. */
export function sensitiveValues(operation: Operation, { values }: ValidArgs): string[] {
  return sensitiveArgs(operation).flatMap(({ name }) => itemsOf(own(values, name)).map(String));
}

export function planCall(
  operation: Operation,
  args: ValidArgs,
  setting: Setting,
  identity: Identity,
): Plan {
  const { contract } = operation;
  const { tool, output, session } = contract.manifest;
  const { scanId, principal } = identity;
  const named = evidenceRoot(setting.project.config);
  // A sandbox shows folders at their real paths. The last part stays, so that a link is refused.
  const root = isConfined(contract, setting)
    ? join(realForm(dirname(named)), basename(named))
    : named;
  const outputPath = outputPathFor(operation, root, scanId);
  const secrets = sensitiveValues(operation, args);
  const secret = (name: string): string => {
    const value = setting.secret(name);
    secrets.push(value);
    return value;
  };
  const draft = { contract, args, setting, scanId, evidenceRoot: root, outputPath, secret };
  const plan: Omit<Plan, symbol> = {
    operation,
    principal,
    scanId,
    args,
    request: REQUEST_BUILDERS[contract.backend](draft),
    timeoutMs: tool.timeout_seconds * 1000,
    maxBytes: output?.max_bytes ?? session?.interaction.output_max_bytes ?? DEFAULT_MAX_BYTES,
    evidenceRoot: root,
    outputPath,
    secrets,
  };
  return plan as Plan;
}
