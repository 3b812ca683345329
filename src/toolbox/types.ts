import type { Handler } from "../backends/runner.ts";
import type { Table } from "../core/data.ts";
import type { DryRun, Envelope } from "../core/envelope.ts";
import type { Manifest } from "../manifest/keys.ts";
import type { McpSchema } from "../manifest/schema/mcp.ts";
import type { CallOptions } from "../pipeline/options.ts";
import type { LoadFailure, OperatorOptions } from "../project/options.ts";

/** Arguments as a caller sends them, before validation. */
export type RawArgs = Readonly<Record<string, unknown>>;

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
  /** Set if it may run on hosts, or must. */
  readonly on?: {
    /** The groups and hosts that a call's `on` may name. */
    readonly names: readonly string[];
    /** Whether it is remote only. */
    readonly required: boolean;
  } | undefined;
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
  /** Ends sessions, browsers, and connections to MCP servers and hosts. */
  close(): Promise<void>;
}
