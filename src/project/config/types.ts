import type { CustomTypes, Table } from "../../manifest/types.ts";

/** `[mcp.servers.NAME]`: `exec` with `env`, or `url` with `headers`. Secrets may stand in any. */
export interface McpServerConfig {
  readonly exec?: readonly string[];
  readonly env?: Table<string>;
  readonly url?: string;
  readonly headers?: Table<string>;
}

/** `[signatures]`. */
export interface SignatureConfig {
  readonly require?: boolean;
  readonly key?: string;
  readonly trust_bundle?: string;
  readonly domain?: string;
  readonly strict?: boolean;
  readonly enforce_chain?: boolean;
}

/** `toolclad.toml`. Once a project has been read, every path in it is absolute. */
export interface Config {
  readonly version?: 1;
  readonly types?: CustomTypes;
  readonly roots?: Table<string>;
  readonly runtime?: {
    readonly path?: readonly string[];
    readonly sandbox?: "required" | "optional";
    /** System paths that confined tools may also read. */
    readonly sandbox_read?: readonly string[];
  };
  readonly evidence?: {
    readonly dir?: string;
    readonly sync?: boolean;
    readonly signing_key?: string;
  };
  readonly mcp?: { readonly servers?: Table<McpServerConfig> };
  readonly browser?: { readonly executable?: string };
  readonly signatures?: SignatureConfig;
  /** `calls_per_minute` maps a tool's name to its limit. */
  readonly serve?: { readonly calls_per_minute?: Table<number> };
}
