/** `[secrets]`: secrets that come from a command, or from an OAuth server. */
import { checkOrigin, originOf } from "../../backends/http/url.ts";
import { own, type Table } from "../../core/data.ts";
import { Rejection } from "../../core/rejection.ts";
import { compileSecretText } from "../../core/template/environment.ts";
import { secretsIn } from "../../core/template/placeholders.ts";
import { quoted } from "../../core/text.ts";
import { SECONDS, STRING, STRING_MAP, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";
import type { Report } from "../../core/toml/source.ts";

const COMMAND_KEYS = {
  exec: { ...STRINGS, nonEmpty: true, help: "A program that prints the secret." },
  env: { ...STRING_MAP, help: "Its variables, which may hold {_secret:name}." },
} as const;

const OAUTH_KEYS = {
  token_url: { ...STRING, help: "The token endpoint, for the client credentials grant." },
  client_id: { ...STRING, help: "The client's name." },
  client_secret: { ...STRING, help: "The client's secret, as {_secret:name}." },
  client_auth: { ...STRING, values: ["basic", "body"], help: "Where the two are sent." },
  params: { ...STRING_MAP, help: "More fields of the request, such as scope and audience." },
} as const;

const SOURCE_KEYS = {
  ...COMMAND_KEYS,
  ...OAUTH_KEYS,
  ttl_seconds: { ...SECONDS, default: 300, help: "How long it is kept, unless a server says." },
  timeout_seconds: { ...SECONDS, default: 30, help: "How long it may take to get." },
} as const;

export const SECRETS = {
  kind: "map",
  values: { kind: "table", keys: SOURCE_KEYS, help: "Where one secret comes from." },
  help: "Secrets that are fetched, by the names that manifests use.",
} as const;

/** `[secrets.NAME]`. */
export type SecretSource = TableOf<typeof SOURCE_KEYS>;

function urlFault(url: string): string | undefined {
  try {
    checkOrigin(originOf(url), false);
  } catch (thrown) {
    if (thrown instanceof Rejection) return thrown.message;
    throw thrown;
  }
  const { protocol, hostname } = new URL(originOf(url));
  const isLocal = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
  return protocol === "https:" || isLocal ? undefined : "must use https, since it is sent a secret";
}

export function checkSecrets(sources: Table<SecretSource>, report: Report): void {
  for (const [name, source] of Object.entries(sources)) {
    const at = ["secrets", name];
    const { exec, env = {}, token_url, client_id, client_secret, params = {} } = source;
    const isMixed = Object.keys(exec ? OAUTH_KEYS : COMMAND_KEYS).some((key) => key in source);
    if (isMixed || (!exec && [token_url, client_id, client_secret].includes(undefined))) {
      const help = "give exec with env, or token_url with client_id and client_secret";
      report(at, `the secret ${quoted(name)} must come from either a command or OAuth`, help);
    }
    const fault = token_url === undefined ? undefined : urlFault(token_url);
    if (fault) report([...at, "token_url"], `${at.join(".")}.token_url ${fault}`);
    const texts = [client_id, client_secret, ...Object.values(env), ...Object.values(params)];
    const used = texts.flatMap((text = "") => secretsIn(compileSecretText(text, at, report)));
    for (const other of used.filter((other) => own(sources, other))) {
      const help = "use one from the secrets file or the environment";
      report(at, `the secret ${quoted(name)} needs ${quoted(other)}, which is fetched too`, help);
    }
    if (exec?.some((word) => word.includes("{_secret:"))) {
      report([...at, "exec"], "a secret in exec would be in the process list", "pass it in env");
    }
  }
}
