import type { ArgValues } from "../../core/args/spec.ts";
import type { Table } from "../../core/data.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import type { Operation } from "../../manifest/contract.ts";
import { type PolicyFolder, readPolicyFiles } from "./files.ts";

/** A call, as the policies are asked about it. */
export interface PolicyQuestion {
  readonly principal: string;
  readonly operation: Operation;
  readonly args: ArgValues;
  readonly approved: boolean;
  readonly pageState?: Table<unknown> | undefined;
}

export interface PolicyDecision {
  readonly allowed: boolean;
  /** The policies that decided: the permits, the forbids, or those that could not be evaluated. */
  readonly policies: string[];
  /** Why it is denied. */
  readonly reason?: string;
  /** A policy could not be evaluated, which no approval mends. */
  readonly failed?: true;
}

/** A project's policies, as they were when they were loaded. */
export interface Policies {
  /** Set when they could not be loaded. Every call is then denied. */
  readonly error?: ToolCladError;
  decide(question: PolicyQuestion): PolicyDecision;
}

function brokenPolicies(thrown: unknown): Policies {
  const error = thrown instanceof ToolCladError
    ? thrown
    : new ToolCladError("invalid_config", messageOf(thrown));
  const reason = `the Cedar policies cannot be used, so every call is denied: ${error.message}`;
  return { error, decide: () => ({ allowed: false, policies: [], reason }) };
}

/** Never throws. `undefined` if a folder that was found by walking holds no policy file. */
export async function loadPolicies(folder: PolicyFolder): Promise<Policies | undefined> {
  try {
    const files = readPolicyFiles(folder);
    if (files.length === 0) return undefined;
    const { compilePolicies } = await import("./decide.ts");
    return await compilePolicies(files);
  } catch (thrown) {
    return brokenPolicies(thrown);
  }
}
