/** Who is signed in to the console. The browser holds a random name, and the token stays here. */
import { platform } from "../../platform/mod.ts";
import type { Logins } from "../auth/logins.ts";

const LIFETIME_SECONDS = 12 * 60 * 60;
const MOST_EACH = 16;

/** A token, and for one of a provider's, how to get the next. */
export interface Credential {
  readonly token: string;
  readonly renewal?: { readonly at: number; next(): Promise<Credential> } | undefined;
}

interface Session {
  readonly name: string;
  readonly endsAt: number;
  credential: Promise<Credential>;
}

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

export class Sessions {
  /** By the hash of the cookie, oldest first. */
  readonly #open = new Map<string, Session>();

  /** Gives the header that signs the browser in. */
  open(name: string, credential: Credential, base: string): { "set-cookie": string } {
    let own = 0;
    for (const [key, session] of [...this.#open].reverse()) {
      const surplus = session.name === name && ++own >= MOST_EACH;
      if (surplus || session.endsAt <= Date.now()) this.#open.delete(key);
    }
    const secret = platform.randomHex(32);
    const endsAt = Date.now() + LIFETIME_SECONDS * 1000;
    this.#open.set(platform.sha256(secret), {
      name,
      endsAt,
      credential: Promise.resolve(credential),
    });
    return cookie(base, cookieName(base), secret, {
      seconds: LIFETIME_SECONDS,
      sameSite: "Strict",
    });
  }

  /** The token behind a request's cookie. It is checked anew each time, like any bearer's. */
  async token(request: Request, base: string): Promise<string | undefined> {
    const session = this.#open.get(this.#key(request, base));
    if (!session || session.endsAt <= Date.now()) return undefined;
    // In a chain, since a refresh token may work only once.
    session.credential = session.credential.then((held) =>
      held.renewal && held.renewal.at <= Date.now()
        ? held.renewal.next().catch(() => ({ token: held.token }))
        : held
    );
    return (await session.credential).token;
  }

  close(request: Request, base: string): { "set-cookie": string } {
    this.#open.delete(this.#key(request, base));
    return cookie(base, cookieName(base), "", { seconds: 0, sameSite: "Strict" });
  }

  #key(request: Request, base: string): string {
    return platform.sha256(readCookie(request, base, cookieName(base)) ?? "");
  }
}

const byServer = new WeakMap<Logins, Sessions>();

/** The page's routes and the API's share one set. */
export function sessionsOf(logins: Logins): Sessions {
  if (!byServer.has(logins)) byServer.set(logins, new Sessions());
  return byServer.get(logins)!;
}
