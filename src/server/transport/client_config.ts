/** The entry that each client's configuration file needs for this server. */
import { stringifyToml } from "../../core/toml/library.ts";
import { TOKEN_VARIABLE } from "../auth/tokens.ts";

interface Client {
  readonly section: string;
  /** Whether an entry names its transport with `type`. */
  readonly typed?: true;
  readonly urlKey?: string;
  /** How the entry refers to the token's variable. */
  readonly token: object;
  readonly toml?: true;
}

const bearer = (reference: string): object => ({
  headers: { Authorization: `Bearer ${reference}` },
});

const CLIENTS: Record<"claude" | "codex" | "cursor" | "gemini" | "vscode", Client> = {
  claude: { section: "mcpServers", typed: true, token: bearer(`\${${TOKEN_VARIABLE}}`) },
  codex: { section: "mcp_servers", toml: true, token: { bearer_token_env_var: TOKEN_VARIABLE } },
  cursor: { section: "mcpServers", typed: true, token: bearer(`\${env:${TOKEN_VARIABLE}}`) },
  // There, `url` would mean the older transport.
  gemini: { section: "mcpServers", urlKey: "httpUrl", token: bearer(`\${${TOKEN_VARIABLE}}`) },
  vscode: { section: "servers", typed: true, token: bearer(`\${env:${TOKEN_VARIABLE}}`) },
};

export type ClientName = keyof typeof CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];

function entry(client: ClientName, type: string, keys: object): object {
  const { section, typed } = CLIENTS[client];
  return { [section]: { toolclad: { ...typed && { type }, ...keys } } };
}

/** For a client that starts the server itself. */
export function stdioConfig(
  client: ClientName,
  [command, ...args]: readonly string[],
  env: Record<string, string> | undefined,
): object {
  return entry(client, "stdio", { command, args, ...env && { env } });
}

/** The client takes the token from its own environment, so the file holds no secret. */
export function httpConfig(client: ClientName, url: string, needsToken: boolean): object {
  const { urlKey = "url", token } = CLIENTS[client];
  return entry(client, "http", { [urlKey]: url, ...needsToken && token });
}

/** An entry in the language of that client's file. */
export function configText(client: ClientName, config: object): string {
  const text = CLIENTS[client].toml ? stringifyToml(config) : JSON.stringify(config, null, 2);
  return `${text.trimEnd()}\n`;
}
