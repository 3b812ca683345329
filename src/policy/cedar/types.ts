import type { ArgValues } from "../../core/args/spec.ts";
import type { Table } from "../../core/data.ts";
import type { ToolCladError } from "../../core/errors.ts";
import type { HostGrant } from "../../hosts/inventory.ts";
import type { Operation } from "../../manifest/contract.ts";

/** A call, as the policies are asked about it. */
export interface PolicyQuestion {
  readonly principal: string;
  readonly groups?: readonly string[] | undefined;
  readonly operation: Operation;
  readonly args: ArgValues;
  readonly approved: boolean;
  readonly pageState?: Table<unknown> | undefined;
  /** Absent for a call on this machine. */
  readonly remote?: HostGrant | undefined;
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
  /** The same for two loads of the same files. */
  readonly key: string;
  decide(question: PolicyQuestion): PolicyDecision;
  /** Why no call of this tool by this caller could be allowed, if that is certain. */
  rulesOut(
    question: Pick<PolicyQuestion, "principal" | "groups" | "operation">,
  ): string | undefined;
}
