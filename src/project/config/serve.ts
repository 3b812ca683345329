import { POSITIVE, REQUIRED, STRING, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";
import { STYLE_KEYS } from "./replies.ts";

const OAUTH_KEYS = {
  issuer: { ...REQUIRED, help: "The provider's URL, exactly as its tokens give it." },
  audience: { ...REQUIRED, help: "What a token's aud must hold: usually this server's MCP URL." },
  name_claim: { ...STRING, default: "sub", help: "The claim that names the caller." },
  groups_claim: { ...STRING, default: "groups", help: "The claim that lists the caller's groups." },
  scopes: { ...STRINGS, help: "Scopes that clients ask for, and that a token must have." },
  jwks_file: { ...STRING, help: "The provider's public keys, in place of discovery." },
} as const;

const LIMIT = {
  kind: "table",
  help: "The limits of one caller, or of one group's members together.",
  keys: {
    calls_per_minute: { ...POSITIVE, help: "Calls past this are refused." },
    max_concurrent: { ...POSITIVE, help: "Calls past this wait in the queue." },
  },
} as const;

export const SERVE_KEYS = {
  ...STYLE_KEYS,
  url: { ...STRING, help: "Where people and clients reach the server, without /mcp." },
  calls_per_minute: { kind: "map", values: POSITIVE, help: "Limits, by tool name." },
  groups: { kind: "map", values: STRINGS, help: "The callers in each group." },
  oauth: { kind: "table", keys: OAUTH_KEYS, help: "Accepts the JWTs of an identity provider." },
  limits: {
    kind: "table",
    help: "Limits for callers and groups.",
    keys: {
      callers: { kind: "map", values: LIMIT, help: "By the caller's name." },
      groups: { kind: "map", values: LIMIT, help: "By the group's name." },
    },
  },
} as const;

/** `[serve.oauth]`. */
export type OAuthConfig = TableOf<typeof OAUTH_KEYS>;
