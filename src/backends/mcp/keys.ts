import { REQUIRED, STRING, STRING_MAP, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";

export const MCP_KEYS = {
  server: { ...REQUIRED, help: "A server's name in toolclad.toml." },
  tool: { ...REQUIRED, help: "That server's tool." },
  field_map: { ...STRING_MAP, help: "The server's names for arguments." },
} as const;

const SERVER_KEYS = {
  exec: { ...STRINGS, nonEmpty: true, help: "The argv of a stdio server." },
  env: { ...STRING_MAP, help: "Its variables." },
  url: { ...STRING, help: "The URL of a streamable HTTP server." },
  headers: { ...STRING_MAP, help: "Its request headers." },
} as const;

export const MCP_CONFIG_KEYS = {
  servers: {
    kind: "map",
    help: "The servers, by name.",
    values: { kind: "table", help: "One server.", keys: SERVER_KEYS },
  },
} as const;

/** `[mcp]` of a manifest. */
export type McpSection = TableOf<typeof MCP_KEYS>;

/** `[mcp]` of `toolclad.toml`. */
export type McpConfig = TableOf<typeof MCP_CONFIG_KEYS>;

/** `[mcp.servers.NAME]`: `exec` with `env`, or `url` with `headers`. Secrets may stand in any. */
export type McpServerConfig = TableOf<typeof SERVER_KEYS>;
