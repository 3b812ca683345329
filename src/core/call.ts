/** What the stages of a call hand to each other. */
import type { McpServerConfig } from "../backends/mcp/keys.ts";
import type { Operation } from "../manifest/contract.ts";
import type { OutputFormat } from "../output/keys.ts";
import type { Launch } from "../process/launch.ts";
import type { ArgValues } from "./args/spec.ts";
import type { Table } from "./data.ts";
import type { Status } from "./envelope.ts";
import type { Scope } from "./net/scope.ts";

// Only the stage named can make a value of its type, so skipping a guard is a type error.
declare const stage: unique symbol;

/** Gives every address of a host name. */
export type Resolver = (host: string) => readonly string[] | Promise<readonly string[]>;

/** Arguments that have passed validation, host policy and scope. */
export interface ValidArgs {
  readonly [stage]: "validate";
  readonly values: ArgValues;
  /** For each network argument, the address that was checked for each of its values. */
  readonly addresses: ReadonlyMap<string, readonly string[]>;
}

export interface CommandRequest {
  readonly backend: "command";
  readonly launch: Launch;
  readonly stdin?: string | undefined;
  /** Set when the program itself writes in the call's output folder. */
  readonly outputDir?: string | undefined;
  /** Set when the output folder is yet to be made, and the scratch folder may become it. */
  readonly unmadeOutputDir?: string | undefined;
  /** Set when argv names `{_output_file}`: that file is then the output. */
  readonly outputFile?: string | undefined;
}

export interface HttpRequest {
  readonly backend: "http";
  readonly method: string;
  readonly url: string;
  readonly headers: Table<string>;
  readonly body?: string | undefined;
}

export interface McpRequest {
  readonly backend: "mcp";
  readonly server: string;
  readonly tool: string;
  readonly args: ArgValues;
  /** Neither is set for a server that is not declared; the call is then only previewed. */
  readonly launch?: Launch | undefined;
  readonly remote?: Required<Pick<McpServerConfig, "url" | "headers">> | undefined;
}

export interface SessionRequest {
  readonly backend: "session";
  readonly launch: Launch;
  readonly line: string;
}

export interface BrowserRequest {
  readonly backend: "browser";
  /** `argv` is the operator's `[browser] executable`, or empty to look for Chromium on PATH. */
  readonly launch: Launch;
  /** The operator's scope file, if there is one: its blocked rules and `allow_internal`. */
  readonly scope: Scope | undefined;
}

export interface CallbackRequest {
  readonly backend: "callback";
}

export type Request =
  | CommandRequest
  | HttpRequest
  | McpRequest
  | SessionRequest
  | BrowserRequest
  | CallbackRequest;

/** Exactly what would run. */
export interface Plan<R extends Request = Request> {
  readonly [stage]: "plan";
  readonly operation: Operation;
  readonly principal: string;
  readonly scanId: string;
  readonly args: ValidArgs;
  readonly request: R;
  readonly timeoutMs: number;
  readonly maxBytes: number;
  /** Scratch folders are made under this. */
  readonly evidenceRoot: string;
  /** Where the output is stored. */
  readonly outputPath: { readonly dir: string; readonly file: string };
  /** Secrets and sensitive values, to be kept out of everything that is shown or stored. */
  readonly secrets: readonly string[];
}

/** A plan that the gate and the policies have allowed. */
export interface Permit<R extends Request = Request> {
  readonly [stage]: "authorize";
  readonly plan: Plan<R>;
  /** Who approved it, if anyone did. */
  readonly approver?: string | undefined;
  /** The Cedar policies that allowed it. */
  readonly policies?: readonly string[] | undefined;
}

/** A sign of life from a long call. */
export interface Progress {
  readonly progress: number;
  readonly total?: number | undefined;
  readonly message?: string | undefined;
}

/** What a backend gets besides the permit. */
export interface RunContext {
  readonly signal?: AbortSignal | undefined;
  readonly resolver: Resolver;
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
  readonly httpStatus?: number | undefined;
  readonly location?: string | undefined;
  readonly sessionId?: string | undefined;
  readonly pageState?: Table<unknown> | undefined;
}

/**
 * A backend that keeps connections, terminals or browsers between calls. `run` throws a
 * `ToolCladError` only if nothing was sent; every later failure is an outcome.
 */
export interface StatefulBackend<R extends Request> {
  run(permit: Permit<R>, context: RunContext): Promise<Outcome>;
  /** The state of the caller's page before this call, for Cedar's context. */
  pageState?(plan: Plan<R>): Table<unknown> | undefined;
  /** Ends what it keeps for any other tool, once the calls in flight are over. */
  keepOnly?(tools: ReadonlySet<string>): void;
  /** Ends everything that it started. */
  close(): Promise<void>;
}
