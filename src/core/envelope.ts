import type { ConfinementReport } from "../process/sandbox/confinement.ts";
import type { ArgValues } from "./args/spec.ts";
import type { Table } from "./data.ts";
import type { RiskTier } from "./risk.ts";

/** The version of the envelope's format. */
export const ENVELOPE_VERSION = 1;

/** Every status that an envelope can have. */
export const STATUSES = [
  "success",
  "error",
  "timeout",
  "schema_error",
  "client_error",
  "server_error",
  "redirect_blocked",
  "delegation_preview",
] as const;

/** How a call ended. */
export type Status = typeof STATUSES[number];

/** The record of a call that ran. */
export interface Envelope {
  envelope_version: typeof ENVELOPE_VERSION;
  status: Status;
  scan_id: string;
  tool: string;
  /** The argv, quoted for pasting; for HTTP, the method and the URL as the manifest wrote it. */
  command: string;
  argv?: string[];
  /** The argv of each further stage of a pipe. */
  pipe?: string[][];
  /** When the call began, in UTC. */
  timestamp: string;
  duration_ms: number;
  /** -1 after a signal or a timeout. */
  exit_code?: number;
  stderr?: string;
  http_status?: number;
  /** Why the status is not `success`. */
  error?: string;
  /** Why the answer may be incomplete or inexact. Absent when there is no such reason. */
  warnings?: string[];
  /** `sha256:` and the digest of the stored output. */
  output_hash: string;
  /** Likewise for the stored stderr, if there was any. */
  stderr_hash?: string;
  output_truncated?: true;
  redacted?: true;
  confinement: ConfinementReport;
  mcp_server?: string;
  mcp_tool?: string;
  mapped_args?: ArgValues;
  session_id?: string;
  page_state?: Table<unknown>;
  /** A proxied reply's content that is not text, such as an image, as MCP content blocks. */
  attachments?: Table<unknown>[];
  results: Record<string, unknown>;
}

/** What the authorize stage says about a call before anyone is asked. */
export interface Authorization {
  decision: "allow" | "needs_approval" | "deny";
  /** Why it is not simply allowed. */
  reason?: string;
  /** The Cedar policies that decided; absent when the project has none. */
  policies?: string[];
}

/** What a call would do. Secrets and sensitive values are redacted. */
export interface DryRun {
  status: "dry_run";
  scan_id: string;
  tool: string;
  command: string;
  argv?: string[];
  pipe?: string[][];
  /** The root that the program runs in, where it is not a scratch folder. */
  cwd?: string;
  stdin?: string;
  env?: Record<string, string>;
  http_method?: string;
  http_url?: string;
  http_headers?: Record<string, string>;
  http_body?: string;
  mcp_server?: string;
  mcp_tool?: string;
  mapped_args?: ArgValues;
  resolvedArgs: ArgValues;
  timeout_seconds: number;
  risk_tier: RiskTier;
  confinement: ConfinementReport;
  principal: string;
  authorization: Authorization;
  /** A digest of the caller, the manifest and the arguments: what an approval is given for. */
  fingerprint: string;
}
