import type { ArgValues } from "./args/spec.ts";
import type { ConfinementReport } from "./confinement_report.ts";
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

/** On a host there is no sandbox: a tool can do what the account can, or with sudo, root. */
export type Confined = ConfinementReport & {
  readonly boundary?: "remote_account";
  readonly sudo?: true;
};

/** One host's part of a call, at `results.hosts.NAME`. */
export interface HostResult
  extends Pick<Envelope, "scan_id" | "exit_code" | "stderr" | "error" | "warnings" | "results"> {
  status: Status | "skipped";
  /** Where it differs from the envelope's. */
  command?: string;
}

/** One host's part of a dry run. */
export interface HostDryRun
  extends Pick<DryRun, "command" | "argv" | "cwd" | "env" | "resolvedArgs" | "authorization"> {
  /** As ssh is given it: `[user@]address[:port]`, and any jump. */
  destination: string;
  sudo: boolean;
  /** Why it would not run there. Its paths are then as they were written. */
  error?: string;
}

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
  /** The response headers that the manifest names, in lower case. */
  http_headers?: Record<string, string>;
  /** How often the request was sent, where the manifest has retries. */
  attempts?: number;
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
  confinement: Confined;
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
  confinement: Confined;
  /** For a call with `on`. The keys above then describe its first host. */
  hosts?: Record<string, HostDryRun>;
  principal: string;
  authorization: Authorization;
  /** A digest of the caller, the manifest and the arguments: what an approval is given for. */
  fingerprint: string;
}

/** A preview of a delegated call is no failure, though nothing has run. */
export function isFailure(status: Envelope["status"]): boolean {
  return status !== "success" && status !== "delegation_preview";
}

const EXCERPT_LENGTH = 500;

/** What an `error` quotes: a failure is explained at the end of stderr, or the start of a body. */
export function excerptOf(source: "stderr" | "body", text: string): string {
  const whole = text.trim();
  return source === "stderr" ? whole.slice(-EXCERPT_LENGTH) : whole.slice(0, EXCERPT_LENGTH);
}
