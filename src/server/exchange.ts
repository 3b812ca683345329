import type { Progress } from "../backends/runner.ts";
import type { ElicitRequestFormParams } from "./sdk.ts";

/** How a client's user can be asked a question. */
export type Asking =
  /** The client declared no elicitation. */
  | { readonly kind: "impossible" }
  /** The 2025 revisions: the server sends a request and awaits the answer. */
  | {
    readonly kind: "request";
    ask(question: ElicitRequestFormParams, signal: AbortSignal): Promise<unknown>;
  }
  /** Revision 2026-07-28: the question is the reply, and the client calls again with the answer. */
  | { readonly kind: "retry" };

/** One `tools/call` request, whatever the transport and the revision. */
export interface Exchange {
  readonly principal: string;
  /** As the caller's identity provider gave them with this request. */
  readonly groups: readonly string[] | undefined;
  /** The caller's W3C trace context, and what a span says of the request. */
  readonly trace: {
    readonly parent: string | undefined;
    readonly state: string | undefined;
    readonly attributes: Readonly<Record<string, string | undefined>>;
  };
  /** Fires when the client cancels the request or goes away. */
  readonly signal: AbortSignal;
  /** Absent unless the client asked for progress. */
  readonly sendProgress: ((progress: Progress) => void) | undefined;
  readonly asking: Asking;
  /** What the request brings as the answer to an earlier question. None of it is trusted yet. */
  readonly retry: { readonly ticket: unknown; readonly answer: unknown } | undefined;
}

/** Who a request is from. */
export type Requester = Pick<Exchange, "principal" | "groups">;
