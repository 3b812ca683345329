/** What a backend is given to run, and what it gives back. */
import type { ValidArgs } from "../core/args/resolve.ts";
import type { ArgValues, Signature } from "../core/args/spec.ts";
import type { Table } from "../core/data.ts";
import type { Status } from "../core/envelope.ts";
import type { Resolver } from "../core/net/destination.ts";
import type { RiskTier } from "../core/risk.ts";
import type { Source } from "../core/toml/source.ts";
import type { HostGrant } from "../hosts/inventory.ts";
import type { ConnectionPool } from "../hosts/ssh/pool.ts";
import type { OutputFormat } from "../output/formats.ts";
import type { Launch } from "../process/launch.ts";
import type { HeldReport } from "../process/sandbox/confinement.ts";

/** What a backend knows of the thing that was called. */
export interface Callable extends Signature {
  /** The tool's name, or `<tool>.<command>`. */
  readonly name: string;
  readonly tool: { readonly name: string };
  readonly subCommand?: string | undefined;
  readonly source: Source;
  readonly riskTier: RiskTier;
  readonly humanApproval: boolean;
}

/** What a backend would send. Each adds its own fields. */
export interface BackendRequest {
  /** The program that it starts, if it starts one. */
  readonly launch?: Launch | undefined;
  /** Set when the program itself writes in the call's output folder. */
  readonly outputDir?: string | undefined;
  /** Set when the output folder is yet to be made, and the scratch folder may become it. */
  readonly unmadeOutputDir?: string | undefined;
  /** Set when there is nothing to send, so that the outcome is already known. */
  readonly outcome?: Outcome | undefined;
}

/** Where a call's output is stored. */
export interface OutputPath {
  readonly dir: string;
  readonly file: string;
  /** False with `capture = false`. */
  readonly captured: boolean;
  /** Whether the manifest chose the folder. */
  readonly named: boolean;
}

/** The host that a plan is for. Every path in the plan's request is that host's. */
export interface Remote extends HostGrant {
  /** The `scan_id` of the call that this is a part of. */
  readonly parent: string;
  /** The real paths that the host gave for the call's roots and arguments. */
  readonly places: readonly string[];
  /** Whether the program writes in an output folder there. */
  readonly writesOutput: boolean;
}

/** Exactly what would run. */
export interface Plan<Sent extends BackendRequest = BackendRequest> {
  readonly operation: Callable;
  readonly principal: string;
  readonly scanId: string;
  readonly args: ValidArgs;
  readonly request: Sent;
  readonly remote?: Remote | undefined;
  readonly timeoutMs: number;
  readonly maxBytes: number;
  /** Scratch folders are made under this. */
  readonly evidenceRoot: string;
  readonly outputPath: OutputPath;
  /** Secrets and sensitive values, to be kept out of everything that is shown or stored. */
  readonly secrets: readonly string[];
  /** The operator's patterns for secrets that toolclad was never told. */
  readonly redactPatterns: readonly string[];
}

/** A sign of life from a long call. */
export interface Progress {
  readonly progress: number;
  readonly total?: number | undefined;
  readonly message?: string | undefined;
}

/** Reads what a running program has written. */
export type OutputSoFar = () => { stdout: Uint8Array; stderr: Uint8Array };

/** What a backend gets besides the plan. */
export interface RunContext {
  readonly signal?: AbortSignal | undefined;
  readonly resolver: Resolver;
  readonly watch?: ((soFar: OutputSoFar) => void) | undefined;
  /** Set for a plan that is `remote`. */
  readonly connections?: ConnectionPool | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** What came of running: raw bytes, not yet redacted, hashed or parsed. */
export interface Outcome {
  readonly status: Exclude<Status, "schema_error">;
  /** At most the plan's `maxBytes`. */
  readonly output: Uint8Array;
  readonly truncated?: boolean | undefined;
  /** Why the status is not `success`. */
  readonly error?: string | undefined;
  /** Why the answer may be incomplete or inexact. */
  readonly warnings?: readonly string[] | undefined;
  /** Set when the backend wrote the output itself; it replaces the manifest's parser. */
  readonly format?: OutputFormat | undefined;
  readonly charset?: string | undefined;
  /** Set when the backend took out a sensitive value of an earlier call. */
  readonly redacted?: boolean | undefined;
  readonly exitCode?: number | undefined;
  readonly stderr?: Uint8Array | undefined;
  readonly stderrTruncated?: boolean | undefined;
  readonly held?: HeldReport | undefined;
  /** Content that is not text, such as an image, as MCP content blocks. */
  readonly attachments?: readonly Table<unknown>[] | undefined;
  readonly httpStatus?: number | undefined;
  readonly httpHeaders?: Table<string> | undefined;
  readonly attempts?: number | undefined;
  /** From Content-Type, without its parameters. */
  readonly mediaType?: string | undefined;
  readonly location?: string | undefined;
  readonly sessionId?: string | undefined;
  readonly pageState?: Table<unknown> | undefined;
}

/** Carries out a callback tool. What it returns becomes the envelope's `results`. */
export type Handler = (
  args: ArgValues,
  context: { readonly signal: AbortSignal; readonly principal: string },
) => unknown;

export interface RunnerOptions {
  readonly handlers?: Table<Handler> | undefined;
}

/** The part of a backend that does I/O. It may keep things open between calls. */
export interface Runner<Sent extends BackendRequest = BackendRequest> {
  /** Throws a `ToolCladError` only if nothing was sent; every later failure is an outcome. */
  run(plan: Plan<Sent>, context: RunContext): Promise<Outcome>;
  /** Refuses a call that could not be carried out, before anyone is asked to approve it. */
  check?(plan: Plan<Sent>): void;
  /** What it makes of an exit code or an HTTP status, or of its usual one, for a recorded case. */
  judge?(
    plan: Plan<Sent>,
    code: Pick<Outcome, "exitCode" | "httpStatus">,
  ): Pick<Outcome, "status" | "error" | "exitCode" | "httpStatus">;
  /** The state of the caller's page before this call, for Cedar's context. */
  pageState?(plan: Plan<Sent>): Table<unknown> | undefined;
  /** Ends what it keeps for any other tool, once the calls in flight are over. */
  keepOnly?(tools: ReadonlySet<string>): void;
  /** Ends everything that it started. */
  close?(): Promise<void>;
}
