/** Signs a person in at the identity provider, by the authorization code flow with PKCE. */
import type { Table } from "../../core/data.ts";
import { fromHex, toBase64 } from "../../core/encoding.ts";
import { messageOf } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { platform } from "../../platform/mod.ts";
import { secretNamed } from "../../project/config/approvals.ts";
import type { Config } from "../../project/config/keys.ts";
import { readSecret } from "../../project/secrets.ts";
import { bodyOf, inTime } from "../../signing/download.ts";
import { roleOf } from "../approvals/request.ts";
import { discover, isSecureUrl } from "../auth/provider.ts";
import type { Site, Visit } from "../transport/site.ts";
import { reply } from "./replies.ts";
import { cookie, type Credential, readCookie, sessionsOf } from "./sessions.ts";

/** Holds the PKCE verifier, so a sign-in that is never finished costs the server nothing. */
const FLOW_COOKIE = "toolclad_login";
const FLOW_SECONDS = 600;
/** Anyone can begin a sign-in, and must not be able to flood the provider so. */
const METADATA_MS = 10_000;

let metadata: { issuer: string; at: number; found: Promise<Table<unknown>> } | undefined;

async function endpoint(issuer: string, name: string): Promise<string> {
  if (metadata?.issuer !== issuer || Date.now() - metadata.at > METADATA_MS) {
    metadata = { issuer, at: Date.now(), found: discover(issuer) };
  }
  const url = (await metadata.found)[name];
  if (isSecureUrl(url)) return url;
  throw new Error(`the provider gives no https URL as its ${name}`);
}

function clientOf({ approvals, serve }: Config) {
  const [id, oauth] = [approvals?.client_id, serve?.oauth];
  if (id === undefined || !oauth) throw new Error("[approvals] client_id is not set");
  return { id, secret: approvals?.client_secret, ...oauth };
}

/** Ties the provider's answer to the browser that asked, without giving the verifier away. */
function stateOf(verifier: string): string {
  return platform.sha256(`state ${verifier}`);
}

async function redeem(config: Config, base: string, grant: Table<string>): Promise<Credential> {
  const { id, secret, issuer } = clientOf(config);
  const url = await endpoint(issuer, "token_endpoint");
  const login = secret && [id, readSecret(secretNamed(secret)!)].map(encodeURIComponent).join(":");
  const headers = {
    "content-type": "application/x-www-form-urlencoded",
    "accept": "application/json",
    ...login && { authorization: `Basic ${btoa(login)}` },
  };
  const body = `${new URLSearchParams({ ...grant, client_id: id, resource: `${base}/mcp` })}`;
  const text = await inTime(async (signal) =>
    bodyOf(await platform.fetch(url, { method: "POST", headers, body, signal }))
  ).catch((thrown) => {
    throw new Error(`${url} gave no token: ${messageOf(thrown)}; check the console's client`);
  });
  // A parser's error would quote the text, which may hold a token.
  const answer = await Promise.resolve(text).then(JSON.parse).catch(() => undefined);
  const { access_token: token, refresh_token = grant.refresh_token, expires_in } = answer ?? {};
  if (typeof token !== "string") throw new Error(`${url} gave no access_token`);
  const at = Date.now() + 0.8 * 1000 * Number(expires_in);
  const isRenewable = typeof refresh_token === "string" && Number.isFinite(at);
  return { token, renewal: isRenewable ? { at, refreshToken: refresh_token } : undefined };
}

export function renewed(config: Config, base: string, refresh_token: string): Promise<Credential> {
  return redeem(config, base, { grant_type: "refresh_token", refresh_token });
}

/** The page has the words for each `problem`, so that no link can put its own there. */
function back({ base }: Visit, problem?: string, headers: Table<string> = {}): Response {
  const location = `${base}/console${problem ? `?problem=${problem}` : ""}`;
  return reply(303, null, { ...headers, location });
}

function failed({ log }: Site, visit: Visit, thrown: unknown): Response {
  log.warn("login_failed", { peer: visit.peer, reason: messageOf(thrown) });
  return back(visit, "provider");
}

export async function beginLogin(site: Site, visit: Visit): Promise<Response> {
  try {
    const { id, issuer, scopes = [] } = clientOf(site.toolbox.project().config);
    const url = new URL(await endpoint(issuer, "authorization_endpoint"));
    const verifier = platform.randomHex(32);
    const query = {
      response_type: "code",
      client_id: id,
      redirect_uri: `${visit.base}/console/callback`,
      resource: `${visit.base}/mcp`,
      scope: [...new Set(["openid", ...scopes])].join(" "),
      state: stateOf(verifier),
      code_challenge_method: "S256",
      code_challenge: toBase64(fromHex(platform.sha256(verifier)))
        .replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""),
    };
    for (const [key, value] of Object.entries(query)) url.searchParams.set(key, value);
    const rules = { seconds: FLOW_SECONDS, sameSite: "Lax" } as const;
    return reply(303, null, {
      ...cookie(visit.base, FLOW_COOKIE, verifier, rules),
      location: url.href,
    });
  } catch (thrown) {
    return failed(site, visit, thrown);
  }
}

export async function finishLogin(site: Site, request: Request, visit: Visit): Promise<Response> {
  const query = new URL(request.url).searchParams;
  const verifier = readCookie(request, visit.base, FLOW_COOKIE);
  if (!verifier || query.get("state") !== stateOf(verifier)) return back(visit, "stale");
  const { config } = site.toolbox.project();
  try {
    const { issuer } = clientOf(config);
    const code = query.get("code");
    if ((query.get("iss") ?? issuer) !== issuer) throw new Error("another provider answered");
    if (!code) throw new Error(`the provider answered ${quoted(query.get("error") ?? "")}`);
    const credential = await redeem(config, visit.base, {
      grant_type: "authorization_code",
      code,
      code_verifier: verifier,
      redirect_uri: `${visit.base}/console/callback`,
    });
    const caller = await visit.signIn(credential.token);
    if (caller instanceof Response) return back(visit, "provider");
    if (!roleOf(caller, config)) return back(visit, "outsider");
    site.log.info("console_login", { principal: caller.name, peer: visit.peer });
    return back(
      visit,
      undefined,
      await sessionsOf(site.service.state).open(caller.name, credential, visit.base),
    );
  } catch (thrown) {
    return failed(site, visit, thrown);
  }
}
