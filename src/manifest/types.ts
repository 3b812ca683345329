/** A manifest as data: the file's own keys, with the defaults of the key table filled in. */

/** A value that TOML and JSON write without nesting. */
export type Scalar = string | number | boolean;
/** A table whose keys the author chooses. */
export type Table<Value> = Readonly<Record<string, Value>>;
/** A JSON Schema. */
export type JsonSchema = Table<unknown>;
/** How much harm a tool can do. `high` and `critical` need approval. */
export type RiskTier = "low" | "medium" | "high" | "critical";
/** The five built-in parsers. */
export type OutputFormat = "text" | "json" | "jsonl" | "csv" | "xml";

/** `[args.NAME]`. */
export interface ArgDefinition {
  readonly type: string;
  readonly position?: number;
  readonly required?: boolean;
  readonly description?: string;
  readonly default?: Scalar | readonly Scalar[];
  readonly allowed?: readonly Scalar[];
  readonly pattern?: string;
  readonly sanitize?: readonly string[];
  readonly min?: number;
  readonly max?: number;
  readonly min_float?: number;
  readonly max_float?: number;
  readonly clamp?: boolean;
  readonly schemes?: readonly string[];
  readonly scope_check?: boolean;
  readonly block_internal?: boolean;
  readonly allow_leading_dash?: boolean;
  readonly allow_leading_at?: boolean;
  readonly allow_whitespace?: boolean;
  readonly allow_query?: boolean;
  readonly allow_any_name?: boolean;
  readonly root?: string;
  readonly kind?: "file" | "dir";
  readonly max_length?: number;
  readonly multiline?: boolean;
  readonly list?: boolean;
  readonly max_items?: number;
  readonly join?: string;
  readonly sensitive?: boolean;
}

/** `[types.NAME]` of `toolclad.toml`. */
export interface CustomType
  extends Pick<ArgDefinition, "allowed" | "pattern" | "min" | "max" | "min_float" | "max_float"> {
  readonly base: string;
}

/** Custom types by name. */
export type CustomTypes = Table<CustomType>;

/** `[tool.limits]`. */
export interface Limits {
  readonly nproc?: number;
  readonly nofile?: number;
  readonly fsize_bytes?: number;
  readonly address_space_bytes?: number;
  readonly cpu_seconds?: number;
}

/** `[tool]`. */
export interface ToolSection {
  readonly name: string;
  readonly version?: string;
  readonly binary?: string;
  readonly description?: string;
  readonly timeout_seconds: number;
  readonly risk_tier: RiskTier;
  readonly human_approval: boolean;
  readonly dispatch: "exec" | "callback";
  readonly mode: "oneshot" | "session" | "browser";
  readonly network_egress?: boolean;
  readonly allow_interpreter?: boolean;
  readonly read_only?: boolean;
  readonly destructive?: boolean;
  readonly idempotent?: boolean;
  /** The tool reports on the host itself, so a sandbox would make its answers false. */
  readonly inspects_host?: boolean;
  readonly cedar?: { readonly resource: string; readonly action: string };
  readonly evidence?: {
    readonly output_dir?: string;
    readonly capture: boolean;
    readonly hash: "sha256";
    readonly screenshots?: boolean;
  };
  readonly limits?: Limits;
  readonly sandbox?: {
    readonly read?: readonly string[];
    readonly write?: readonly string[];
    readonly network?: boolean;
  };
}

/** `[command]`. A `template` has been compiled to `exec`, and is kept beside it. */
export interface CommandSection {
  readonly exec?: readonly string[];
  readonly template?: string;
  readonly executor?: string;
  readonly end_of_options?: "--";
  readonly defaults?: Table<Scalar>;
  readonly mappings?: Table<Table<string>>;
  readonly conditionals?: Table<{ readonly when: string; readonly template: string }>;
  readonly cwd?: string;
  readonly stdin?: string;
  readonly env?: Table<string>;
  readonly success_exit_codes?: readonly number[];
}

/** `[output]`. */
export interface OutputSection {
  readonly format: OutputFormat;
  readonly parser?: `builtin:${OutputFormat}`;
  readonly envelope: boolean;
  readonly schema: JsonSchema;
  readonly max_bytes: number;
  readonly allow_bare_doctype?: boolean;
  readonly xml_arrays?: readonly string[];
  readonly select?: string;
  readonly csv?: {
    readonly delimiter?: string;
    /** `false`: there is no header row. A list names the columns of a file that has none. */
    readonly header?: boolean | readonly string[];
    readonly skip_lines?: number;
    /** `false`: the program never quotes a cell, so a quote is an ordinary character. */
    readonly quotes?: boolean;
  };
}

/** `[http]`. */
export interface HttpSection {
  readonly url: string;
  readonly method: string;
  readonly headers?: Table<string>;
  readonly body_template?: string;
  readonly json?: Table<unknown>;
  readonly query?: Table<Scalar>;
  readonly success_status?: readonly number[];
  readonly error_status?: readonly number[];
}

/** `[mcp]`. */
export interface McpSection {
  readonly server: string;
  readonly tool: string;
  readonly field_map?: Table<string>;
}

/** `[browser.commands.NAME]`, and what a session's commands share with it. */
export interface SubCommand {
  readonly description: string;
  readonly risk_tier: RiskTier;
  readonly human_approval?: boolean;
  readonly args?: Table<ArgDefinition>;
}

/** `[session.commands.NAME]`. */
export interface SessionCommand extends SubCommand {
  readonly pattern: string;
  readonly extract_target?: boolean;
}

/** How long a session or a browser may live. */
export interface Lifetime {
  readonly startup_timeout_seconds: number;
  readonly idle_timeout_seconds: number;
  readonly session_timeout_seconds: number;
  readonly max_interactions: number;
}

/** `[session]`. */
export interface SessionSection extends Lifetime {
  readonly startup_command: string;
  readonly ready_pattern: string;
  readonly sentinel_command?: string;
  /** The root that the program runs in. */
  readonly cwd?: string;
  /** Literals and secrets, as in `[command.env]`. */
  readonly env?: Table<string>;
  readonly interaction: {
    readonly input_sanitize?: readonly ("injection" | "psql_meta" | "msf_meta")[];
    readonly output_max_bytes: number;
    readonly output_wait_ms: number;
  };
  readonly commands?: Table<SessionCommand>;
  readonly child_detection?: {
    readonly pattern: string;
    readonly type: string;
    readonly manifest: string;
  };
}

/** How a page is turned into text. */
export type ExtractMode = "accessibility_tree" | "html" | "text";

/** `[browser]`. */
export interface BrowserSection extends Lifetime {
  readonly engine: string;
  readonly headless: boolean;
  readonly connect: "launch" | "live";
  readonly extract_mode: ExtractMode;
  readonly scope?: {
    readonly allowed_domains?: readonly string[];
    readonly blocked_domains?: readonly string[];
    readonly allow_external?: boolean;
  };
  readonly commands?: Table<SubCommand>;
  readonly defaults?: { readonly extract_mode?: ExtractMode };
  readonly state?: { readonly fields?: readonly string[] };
}

/** A loaded manifest. It is frozen, all the way down. */
export interface Manifest {
  readonly tool: ToolSection;
  readonly args: Table<ArgDefinition>;
  readonly command?: CommandSection;
  readonly http?: HttpSection;
  readonly mcp?: McpSection;
  readonly session?: SessionSection;
  readonly browser?: BrowserSection;
  readonly output?: OutputSection;
}
