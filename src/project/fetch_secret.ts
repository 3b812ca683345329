/** Gets the secrets of `[secrets]`: once for all the calls that wait, and again when one expires. */
import { grantFor } from "../backends/http/grants.ts";
import { routeFor } from "../backends/http/route.ts";
import { FORM_TYPE, percentEncode } from "../backends/http/styles.ts";
import { readBody } from "../backends/read_body.ts";
import { startDeadline } from "../core/async.ts";
import { isTable, mapValues, own } from "../core/data.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { expandSecrets, splitPlaceholders } from "../core/template/placeholders.ts";
import { visible } from "../core/text.ts";
import { createRedactor } from "../output/redact/redactor.ts";
import { platform } from "../platform/mod.ts";
import { Capture } from "../process/capture.ts";
import { runProcess } from "../process/run.ts";
import type { SecretSource } from "./config/secrets.ts";
import { type Fetched, keptSecret, readSecret } from "./secrets.ts";
import { programPlaces } from "./snapshot.ts";
import type { Project } from "./types.ts";

const MOST_BYTES = 65_536;
const EXCERPT_LENGTH = 300;

type Expand = (text: string) => string;
type Got = { readonly value: string; readonly seconds: number };

const text = (bytes: Uint8Array): string => new TextDecoder().decode(bytes).trim();

async function fromCommand(source: SecretSource, project: Project, expand: Expand): Promise<Got> {
  const { exec: argv = [], env = {}, ttl_seconds, timeout_seconds } = source;
  const { ended, exitCode, stdout, stderr, stdoutTruncated } = await runProcess(
    { ...programPlaces(project), argv, env: mapValues(env, expand), cwd: project.root },
    { scratchDir: project.root, timeoutMs: timeout_seconds * 1000, maxBytes: MOST_BYTES },
  );
  if (ended !== "exit") throw new Error(`${argv[0]} did not end within ${timeout_seconds} s`);
  if (exitCode !== 0) throw new Error(`${argv[0]} exited with code ${exitCode}: ${text(stderr)}`);
  if (stdoutTruncated) throw new Error(`${argv[0]} printed over ${MOST_BYTES} bytes`);
  if (text(stdout) === "") throw new Error(`${argv[0]} printed nothing`);
  return { value: text(stdout), seconds: ttl_seconds };
}

function tokenIn(status: number, body: string, { ttl_seconds }: SecretSource): Got {
  let reply: unknown;
  try {
    reply = JSON.parse(body);
  } catch {
    // The status then says all that can be said.
  }
  const { access_token, expires_in, error, error_description } = isTable(reply)
    ? reply
    : {} as never;
  if (status !== 200 || typeof access_token !== "string" || access_token === "") {
    const why = [error, error_description].filter((part) => typeof part === "string").join(": ");
    throw new Error(`the server answered HTTP ${status} with no token${why && `: ${why}`}`);
  }
  const life = Number(expires_in ?? NaN);
  // It is renewed a little early, so that it does not expire on its way.
  return { value: access_token, seconds: life >= 0 ? life - Math.min(life / 10, 60) : ttl_seconds };
}

async function fromOAuth(source: SecretSource, project: Project, expand: Expand): Promise<Got> {
  const { token_url: url = "", params = {}, timeout_seconds } = source;
  const [client_id, client_secret] = [expand(source.client_id!), expand(source.client_secret!)];
  const inBody = source.client_auth === "body";
  const login = btoa(`${percentEncode(client_id)}:${percentEncode(client_secret)}`);
  const fields = {
    ...mapValues(params, expand),
    grant_type: "client_credentials",
    ...inBody && { client_id, client_secret },
  };
  const deadline = startDeadline(timeout_seconds * 1000);
  try {
    const response = await platform.fetch(url, {
      ...routeFor(url, grantFor(url, project.config.http)),
      method: "POST",
      headers: {
        "accept": "application/json",
        "content-type": FORM_TYPE,
        ...!inBody && { authorization: `Basic ${login}` },
      },
      body: new URLSearchParams(fields).toString(),
      signal: deadline.signal,
    });
    const body = new Capture(MOST_BYTES);
    await readBody(response, body);
    return tokenIn(response.status, text(body.bytes()), source);
  } catch (thrown) {
    throw deadline.expired() ? new Error(`no answer within ${timeout_seconds} s`) : thrown;
  } finally {
    deadline.dispose();
  }
}

async function fetchOne(name: string, source: SecretSource, project: Project): Promise<Fetched> {
  const used: string[] = [];
  const expand: Expand = (template) =>
    expandSecrets(splitPlaceholders(template), (other) => used[used.push(readSecret(other)) - 1]!);
  const began = Date.now();
  try {
    const { value, seconds } = await (source.exec ? fromCommand : fromOAuth)(
      source,
      project,
      expand,
    );
    return { value, expiresAt: began + seconds * 1000 };
  } catch (thrown) {
    const hidden = createRedactor([...used, ...source.client_secret ? [source.client_secret] : []]);
    const why = visible(hidden.text(messageOf(thrown)).slice(0, EXCERPT_LENGTH));
    const message = `the secret '${name}' could not be fetched: ${why}`;
    throw new ToolCladError("missing_secret", `${message}; see [secrets.${name}] in toolclad.toml`);
  }
}

/** After this, `project.secret` has each of these. No one caller's signal stops a shared fetch. */
export async function fetchSecrets(names: readonly string[], project: Project): Promise<void> {
  await Promise.all(names.map(async (name) => {
    const source = own(project.config.secrets, name);
    if (!source) return;
    const kept = keptSecret(name, project);
    if (kept.fetched && Date.now() < kept.fetched.expiresAt) return;
    kept.fetched = await (kept.coming ??= fetchOne(name, source, project)
      .finally(() => kept.coming = undefined));
  }));
}
