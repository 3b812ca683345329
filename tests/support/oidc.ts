/** A real OpenID provider on loopback, which gives each client a JWT for its credentials. */
import { createServer } from "node:http";
import { generateKeyPairSync } from "node:crypto";
import Provider from "oidc-provider";

/** Of the tokens for any server on loopback, whose port is not known ahead. */
export const AUDIENCE = "toolclad";
export const CLIENT_SECRET = "a-secret-for-tests-0123456789";

/** `clients` gives each one's groups. Declare it with `await using`. */
export async function startProvider(clients: Record<string, string[]>) {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [CLIENT_SECRET] },
    scopes: ["openid", "tools"],
    ttl: { ClientCredentials: 600 },
    clients: Object.keys(clients).map((client_id) => ({
      client_id,
      client_secret: CLIENT_SECRET,
      grant_types: ["client_credentials"],
      redirect_uris: [],
      response_types: [],
    })),
    extraTokenClaims: (_, { clientId }) => ({ groups: clients[clientId] }),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, resource) => ({
          audience: resource.startsWith("http://127.0.0.1:") ? AUDIENCE : resource,
          scope: "tools",
          accessTokenFormat: "jwt",
        }),
      },
    },
  });
  server.on("request", provider.callback());
  return {
    issuer,
    async token(client_id: string, resource: string, scope = "tools"): Promise<string> {
      const response = await fetch(`${issuer}/token`, {
        method: "POST",
        headers: { authorization: `Basic ${btoa(`${client_id}:${CLIENT_SECRET}`)}` },
        body: new URLSearchParams({
          grant_type: "client_credentials",
          resource,
          ...scope && { scope },
        }),
      });
      return (await response.json()).access_token;
    },
    [Symbol.asyncDispose]: () =>
      new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
