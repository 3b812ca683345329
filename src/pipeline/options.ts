import type { Progress } from "../backends/runner.ts";
import type { Gate } from "../policy/gate.ts";

/** The options of one call. */
export interface CallOptions {
  /** Reports what would run, asks no one and runs nothing. */
  readonly dryRun?: boolean | undefined;
  /** Decides in place of the default gate. */
  readonly gate?: Gate | undefined;
  /** Approves the call. Not together with `gate`. */
  readonly approve?: boolean | undefined;
  /** Who is calling, for Cedar, the ledger and sessions. `local` by default. */
  readonly principal?: string | undefined;
  /** Runs it on these hosts and groups of `toolclad.toml`, in place of this machine. */
  readonly on?: readonly string[] | undefined;
  /** Stops the call. */
  readonly signal?: AbortSignal | undefined;
  /** Receives the progress that a proxied MCP server reports, or each host's end. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

export const CALL_OPTIONS: readonly (keyof CallOptions)[] = [
  "dryRun",
  "gate",
  "approve",
  "principal",
  "on",
  "signal",
  "onProgress",
];
