/** The entry that each client's configuration file needs for this server. */
import { TOKEN_VARIABLE } from "../auth/tokens.ts";

const CLIENTS = {
  claude: { section: "mcpServers", token: `\${${TOKEN_VARIABLE}}` },
  cursor: { section: "mcpServers", token: `\${env:${TOKEN_VARIABLE}}` },
  vscode: { section: "servers", token: `\${env:${TOKEN_VARIABLE}}` },
};

export type ClientName = keyof typeof CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];

/** For a client that starts the server itself. */
export function stdioConfig(
  client: ClientName,
  [command, ...args]: readonly string[],
  env: Record<string, string> | undefined,
): object {
  return { [CLIENTS[client].section]: { toolclad: { type: "stdio", command, args, env } } };
}

/** The client takes the token from its own environment, so the file holds no secret. */
export function httpConfig(client: ClientName, url: string, needsToken: boolean): object {
  const { section, token } = CLIENTS[client];
  const headers = needsToken ? { Authorization: `Bearer ${token}` } : undefined;
  return { [section]: { toolclad: { type: "http", url, headers } } };
}
