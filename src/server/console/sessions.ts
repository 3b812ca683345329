/**
 * Who is signed in to the console. The browser holds a random name, and the server holds the token,
 * sealed with that name. So the server's state alone signs no one in, and gives no token away.
 */
import { fromBase64, toBase64, utf8 } from "../../core/encoding.ts";
import { platform } from "../../platform/mod.ts";
import { keyFrom, seal, unseal } from "../../state/seal.ts";
import type { Records, State } from "../../state/state.ts";

const LIFETIME_SECONDS = 12 * 60 * 60;
const KEPT = { count: 10_000, lifetimeMs: LIFETIME_SECONDS * 1000, fromWrite: true };
const MOST_EACH = 16;
/** A cookie begins with this much of a digest of its person's name. */
const OWNER_CHARACTERS = 16;

/** A token, and for one of a provider's, when and how to get the next. */
export interface Credential {
  readonly token: string;
  readonly renewal?: { readonly at: number; readonly refreshToken: string } | undefined;
}

interface Session {
  readonly key: string;
  readonly endsAt: number;
  readonly sealed: string;
}

type Renew = (refreshToken: string) => Promise<Credential>;

/** Over HTTPS the prefix keeps a neighbouring host from planting the cookie. */
function fullName(name: string, base: string): string {
  return base.startsWith("https:") ? `__Host-${name}` : name;
}

export function readCookie({ headers }: Request, base: string, name: string): string | undefined {
  const start = `${fullName(name, base)}=`;
  return headers.get("cookie")?.split(/; */).find((pair) => pair.startsWith(start))
    ?.slice(start.length);
}

export function cookie(
  base: string,
  name: string,
  value: string,
  { seconds, sameSite }: { seconds: number; sameSite: "Strict" | "Lax" },
): { "set-cookie": string } {
  const rules = `Path=/; Max-Age=${seconds}; HttpOnly; SameSite=${sameSite}`;
  const secure = base.startsWith("https:") ? "; Secure" : "";
  return { "set-cookie": `${fullName(name, base)}=${value}; ${rules}${secure}` };
}

/** A browser shares cookies between the ports of a host, so each server needs a name of its own. */
function cookieName(base: string): string {
  return `toolclad_${platform.sha256(base).slice(0, 8)}`;
}

function placeOf(secret: string): [owner: string, key: string] {
  return [secret.slice(0, OWNER_CHARACTERS), platform.sha256(secret)];
}

const keyOf = (secret: string): Promise<CryptoKey> => keyFrom(utf8(`seal ${secret}`));

async function sealed(secret: string, credential: Credential): Promise<string> {
  return toBase64(await seal(await keyOf(secret), credential));
}

const isDue = ({ renewal }: Credential): boolean => !!renewal && renewal.at <= Date.now();

export class Sessions {
  readonly #open: Records<Session>;
  readonly #state: State;

  constructor(state: State) {
    this.#open = state.records("console_session", KEPT);
    this.#state = state;
  }

  /** Gives the header that signs the browser in. */
  async open(
    name: string,
    credential: Credential,
    base: string,
  ): Promise<{ "set-cookie": string }> {
    const secret = platform.sha256(name).slice(0, OWNER_CHARACTERS) + platform.randomHex(24);
    const [owner, key] = placeOf(secret);
    const endsAt = Date.now() + KEPT.lifetimeMs;
    await this.#open.put(owner, key, { key, endsAt, sealed: await sealed(secret, credential) });
    const surplus = (await this.#open.list(owner, 2 * MOST_EACH)).slice(0, -MOST_EACH);
    for (const session of surplus) await this.#open.delete(owner, session.key);
    return cookie(base, cookieName(base), secret, {
      seconds: LIFETIME_SECONDS,
      sameSite: "Strict",
    });
  }

  /** The token behind a request's cookie. It is checked anew each time, like any bearer's. */
  async token(request: Request, base: string, renew: Renew): Promise<string | undefined> {
    const secret = readCookie(request, base, cookieName(base));
    if (secret === undefined) return undefined;
    const found = await this.#read(secret);
    if (!found || !isDue(found.credential)) return found?.credential.token;
    // Under a lock, since a refresh token may work only once.
    const lock = await this.#state.lock(found.session.key, { signal: undefined, onWait() {} });
    return this.#renew(secret, renew).finally(lock.release);
  }

  async close(request: Request, base: string): Promise<{ "set-cookie": string }> {
    const secret = readCookie(request, base, cookieName(base));
    if (secret !== undefined && await this.#read(secret)) {
      await this.#open.delete(...placeOf(secret));
    }
    return cookie(base, cookieName(base), "", { seconds: 0, sameSite: "Strict" });
  }

  async #read(secret: string): Promise<{ session: Session; credential: Credential } | undefined> {
    const session = await this.#open.get(...placeOf(secret));
    if (!session || session.endsAt <= Date.now()) return undefined;
    return { session, credential: await unseal(await keyOf(secret), fromBase64(session.sealed)) };
  }

  async #renew(secret: string, renew: Renew): Promise<string | undefined> {
    const found = await this.#read(secret);
    if (!found || !isDue(found.credential)) return found?.credential.token;
    const { session, credential: { token, renewal } } = found;
    const next = await renew(renewal!.refreshToken).catch(() => ({ token }));
    const after = { ...session, sealed: await sealed(secret, next) };
    return await this.#open.swap(...placeOf(secret), session, after) ? next.token : undefined;
  }
}

const byServer = new WeakMap<State, Sessions>();

/** The page's routes and the API's share one set. */
export function sessionsOf(state: State): Sessions {
  if (!byServer.has(state)) byServer.set(state, new Sessions(state));
  return byServer.get(state)!;
}
