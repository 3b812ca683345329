import type { Policies, PolicyQuestion } from "./types.ts";

/** A project's policies, with what a server asks of them before it has any arguments. */
export interface LoadedPolicies extends Policies {
  /** The same for two loads of the same files. */
  readonly key: string;
  /** Why no call of this tool by this caller could be allowed, if that is certain. */
  rulesOut(
    question: Pick<PolicyQuestion, "principal" | "groups" | "operation">,
  ): string | undefined;
}
