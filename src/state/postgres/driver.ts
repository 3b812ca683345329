/** The driver, and its failures in our words. */
// @ts-types="@types/pg"
import pg from "pg";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import { platform } from "../../platform/mod.ts";

export type Pool = pg.Pool;

const CONNECT_MS = 4000;
const MOST_CONNECTIONS = 8;
/** Whatever the server's defaults are. The functions of the schema rely on the isolation level. */
export const SETTINGS = `set default_transaction_isolation = 'read committed';
  set statement_timeout = '8s'; set idle_in_transaction_session_timeout = '30s'`;
/** Longer than the server's own limit, so that it is reached only when the server is silent. */
const QUERY_MS = 9000;

/** The database did not answer, or answered with an error. */
export class DatabaseAway extends ToolCladError {
  /** Whether it is a wrong login, database or privilege, which waiting will not mend. */
  readonly isLasting: boolean;

  constructor(cause: unknown) {
    const { code = "", errors: [first] = [] } = Object(cause);
    const why = visible(messageOf(first ?? cause) || `${code}`);
    super("guard_unavailable", `the database of [state] postgres cannot be used: ${why}`);
    this.isLasting = /^(28|3D000|42501)/.test(code);
  }
}

function configOf(url: string): pg.ClientConfig {
  const fail = (fault: string): never => {
    throw new ToolCladError("invalid_config", `[state] postgres ${fault}`);
  };
  const shape = "is not a URL such as postgres://USER:PASSWORD@HOST:5432/DATABASE; " +
    "percent-encode any special character in the password";
  if (!/^postgres(ql)?:\/\//.test(url)) fail(shape);
  const config = {
    // With this, sslmode means what it means to psql.
    connectionString: `${url}${url.includes("?") ? "&" : "?"}uselibpqcompat=true`,
    fallback_application_name: "toolclad",
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: QUERY_MS,
    keepAlive: true,
  };
  let usesTls = false;
  try {
    usesTls = Boolean(new pg.Client(config).ssl);
  } catch (thrown) {
    fail(thrown instanceof TypeError ? shape : `cannot be used: ${visible(messageOf(thrown))}`);
  }
  if (usesTls && platform.runtime.startsWith("deno 1.")) {
    fail(
      "asks for TLS, which this binary's runtime cannot speak to PostgreSQL: use the npm package " +
        "or Deno 2, or reach the database through a Unix socket or a local TLS tunnel",
    );
  }
  return config;
}

/** A connection that breaks also fails its query, which is where that is handled. */
const ignore = (): void => {};

export function newPool(url: string): Pool {
  const onConnect = (client: pg.ClientBase): Promise<unknown> =>
    client.on("error", ignore).query(SETTINGS);
  return new pg.Pool({ ...configOf(url), max: MOST_CONNECTIONS, onConnect }).on("error", ignore);
}

export function newClient(url: string): pg.Client {
  return new pg.Client(configOf(url)).on("error", ignore);
}
