/** A real OpenID provider on loopback, at which people sign in with a browser and agents without. */
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { AUDIENCE, CLIENT_SECRET } from "./oidc.ts";

// The provider's own pages load a font from the internet.
const FORM = '<!doctype html><form method="post"><input name="login"><button>Go</button></form>';

/**
 * `groups` has those of each person and agent. The client `console` is given out once the server's
 * address is known. Declare it with `await using`.
 */
export async function startPeopleProvider(groups: Record<string, string[]>, tokenSeconds = 600) {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const machine = { grant_types: ["client_credentials"], redirect_uris: [], response_types: [] };
  const provider = new Provider(issuer, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [CLIENT_SECRET] },
    scopes: ["openid", "offline_access", "tools"],
    ttl: {
      ...{ AccessToken: tokenSeconds, ClientCredentials: 600, IdToken: 600, RefreshToken: 600 },
      ...{ Grant: 600, Interaction: 600, Session: 600 },
    },
    clients: [
      ...Object.keys(groups).map((client_id) => ({ client_id, ...machine })),
      {
        client_id: "console",
        grant_types: ["authorization_code", "refresh_token"],
        // A native client's redirect to loopback may have any port.
        application_type: "native",
        redirect_uris: ["http://127.0.0.1/console/callback"],
      },
    ].map((client) => ({ ...client, client_secret: CLIENT_SECRET })),
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: (_, token) => ({ groups: groups[token.accountId ?? token.clientId] }),
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    renderError: (context, out) => void (context.body = JSON.stringify(out)),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: () => ({
          audience: AUDIENCE,
          scope: "tools",
          accessTokenFormat: "jwt",
        }),
      },
    },
  });
  let renewals = 0;
  provider.on("refresh_token.consumed", () => renewals++);
  const protocol = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return protocol(request, response);
    if (request.method === "GET") {
      return response.writeHead(200, { "content-type": "text/html" }).end(FORM);
    }
    const accountId = new URLSearchParams(await text(request)).get("login");
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, "tools");
    const result = Object.hasOwn(groups, accountId)
      ? { login: { accountId }, consent: { grantId: await grant.save() } }
      : { error: "access_denied" };
    await provider.interactionFinished(request, response, result);
  });
  return {
    issuer,
    renewals: () => renewals,
    [Symbol.asyncDispose]: () =>
      new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
