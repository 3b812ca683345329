/** How a client finds the identity provider: MCP's authorization rules, after RFC 9728 and 6750. */
import type { OAuthConfig } from "../../project/config/serve.ts";
import type { Rejection } from "./caller.ts";

export const METADATA_PATH = "/.well-known/oauth-protected-resource";

/** `base` is the server's own URL. */
export function resourceMetadata({ issuer, scopes }: OAuthConfig, base: string): object {
  return {
    resource: `${base}/mcp`,
    authorization_servers: [issuer],
    ...scopes?.length ? { scopes_supported: scopes } : undefined,
    bearer_methods_supported: ["header"],
    resource_name: "toolclad",
  };
}

export function challenge(
  oauth: OAuthConfig | undefined,
  base: string,
  { status }: Rejection,
  hadToken: boolean,
): Record<string, string> {
  if (status === 503) return { "retry-after": "5" };
  if (!oauth) return { "www-authenticate": "Bearer" };
  const parameters = [
    ...hadToken ? [`error="${status === 403 ? "insufficient_scope" : "invalid_token"}"`] : [],
    `resource_metadata="${base}${METADATA_PATH}/mcp"`,
    ...oauth.scopes?.length ? [`scope="${oauth.scopes.join(" ")}"`] : [],
  ];
  return { "www-authenticate": `Bearer ${parameters.join(", ")}` };
}
