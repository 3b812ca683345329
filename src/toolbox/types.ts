import type { Handler } from "../backends/callback/run.ts";
import type { Progress, Resolver } from "../core/call.ts";
import type { Table } from "../core/data.ts";
import type { DryRun, Envelope } from "../core/envelope.ts";
import type { ToolCladError } from "../core/errors.ts";
import type { Manifest } from "../manifest/keys.ts";
import type { McpSchema } from "../manifest/schema/mcp.ts";
import type { Gate } from "../policy/gate.ts";

/** Arguments as a caller sends them, before validation. */
export type RawArgs = Readonly<Record<string, unknown>>;

/** What the operator grants or demands, beyond `toolclad.toml`. */
export interface OperatorOptions {
  /** Binds root names to folders. */
  readonly roots?: Table<string> | undefined;
  /** A folder of Cedar policies, in place of the project's `policies/`. */
  readonly policies?: string | undefined;
  /** Confines every tool, not only those with `[tool.sandbox]`. */
  readonly sandbox?: boolean | undefined;
  /** Records every call in the ledger. */
  readonly ledger?: boolean | undefined;
  /** Replaces the system's resolver in host checks. */
  readonly resolver?: Resolver | undefined;
}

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
  /** Stops the call. */
  readonly signal?: AbortSignal | undefined;
  /** Receives the progress that a proxied MCP server reports. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** The options of `openToolbox`. */
export interface ToolboxOptions extends OperatorOptions {
  /** Handlers for callback tools, by tool name. */
  readonly handlers?: Table<Handler> | undefined;
  /** Loads only manifests with a valid signature. */
  readonly requireSignatures?: boolean | undefined;
}

/** A tool in a toolbox. Each command of a session or a browser is one. */
export interface Tool {
  /** The manifest's name, or `<tool>.<command>`. */
  readonly name: string;
  readonly file: string;
  readonly manifest: Manifest;
  readonly schema: McpSchema;
}

/** A file that did not load. */
export interface LoadFailure {
  readonly file: string;
  readonly error: ToolCladError;
}

/** A folder of manifests, ready to be called by name. */
export interface Toolbox {
  /** The tools, sorted by name. */
  list(): readonly Tool[];
  /** The files that the last load or reload could not use. */
  failures(): readonly LoadFailure[];
  call(
    name: string,
    args: RawArgs | undefined,
    options: CallOptions & { dryRun: true },
  ): Promise<DryRun>;
  call(name: string, args?: RawArgs, options?: CallOptions & { dryRun?: false }): Promise<Envelope>;
  /**
   * Reads the manifests, types, scope and policies again and switches to them at once. A broken
   * manifest keeps its last good version. Resolves to whether the list of tools changed.
   */
  reload(): Promise<boolean>;
  /** Ends sessions, browsers and MCP connections. */
  close(): Promise<void>;
}
