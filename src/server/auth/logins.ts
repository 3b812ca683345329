/** Turns a bearer token into a caller, and slows down those who guess. */
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { pause } from "../../core/waiting.ts";
import type { Project } from "../../project/types.ts";
import type { Log } from "../log.ts";
import type { HttpSettings } from "../settings.ts";
import type { Caller, Rejection } from "./caller.ts";
import type { OAuth } from "./oauth.ts";
import { TokenStore } from "./token_store.ts";
import { TOKEN_VARIABLE } from "./tokens.ts";

const FREE_FAILURES = 3;
const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 4000;
const FORGET_MS = 60_000;
const MOST_PEERS = 10_000;

const UNKNOWN: Rejection = { status: 401, reason: "a valid bearer token is required" };

export class Logins {
  failures = 0;
  readonly tokens: TokenStore;
  readonly #settings: HttpSettings;
  readonly #project: () => Project;
  readonly #log: Log;
  /** By address, least recent first. */
  readonly #recent = new Map<string, { count: number; at: number }>();
  #oauth: { key: string; loading: Promise<OAuth> } | undefined;

  constructor(
    settings: HttpSettings,
    project: () => Project,
    log: Log,
    onCallerGone: (name: string) => void,
  ) {
    this.#settings = settings;
    this.#project = project;
    this.#log = log;
    this.tokens = new TokenStore(settings.callers, settings.tokenFile, log, onCallerGone);
  }

  /** Throws unless someone could sign in. */
  async check(): Promise<void> {
    const oauth = await this.oauth();
    oauth?.refresh();
    if (oauth || this.#settings.anyone || this.#settings.callers.size > 0) return;
    throw new ToolCladError(
      "usage",
      `--http needs a token: set ${TOKEN_VARIABLE}, give --token-file with at least one, or set ` +
        "[serve.oauth] (or, on loopback, --no-auth)",
    );
  }

  /** The provider, as `toolclad.toml` now names it. */
  oauth(): Promise<OAuth> | undefined {
    const { config, root } = this.#project();
    const section = config.serve?.oauth;
    if (!section || this.#settings.anyone) return undefined;
    const key = JSON.stringify(section);
    if (this.#oauth?.key !== key) {
      const loading = import("./oauth.ts").then(({ OAuth }) => new OAuth(section, root, this.#log));
      this.#oauth = { key, loading };
    }
    return this.#oauth.loading;
  }

  /** A good token is never delayed, since many callers may share a proxy's address. */
  async signIn(token: string | undefined, peer: string): Promise<Caller | Rejection> {
    const { anyone } = this.#settings;
    if (anyone) return anyone;
    // Asking without a token is how a client finds the provider.
    if (token === undefined) return UNKNOWN;
    const answer = this.tokens.find(token) ?? await this.#verify(token);
    if ("name" in answer || answer.status === 503) return answer;
    const delay_ms = this.#noteFailure(peer);
    this.#log.warn("login_failed", { peer, reason: answer.reason, delay_ms });
    if (delay_ms > 0) await pause(delay_ms);
    return answer;
  }

  async #verify(token: string): Promise<Caller | Rejection> {
    if (token.split(".").length !== 3) return UNKNOWN;
    try {
      return await (await this.oauth())?.verify(token) ?? UNKNOWN;
    } catch (thrown) {
      this.#oauth = undefined;
      this.#log.error("load_failed", { message: messageOf(thrown) });
      return { status: 503, reason: "the server's OAuth settings cannot be used" };
    }
  }

  #noteFailure(peer: string): number {
    const at = performance.now();
    const last = this.#recent.get(peer);
    const count = last && at - last.at < FORGET_MS ? last.count + 1 : 1;
    this.failures++;
    this.#recent.delete(peer);
    this.#recent.set(peer, { count, at });
    if (this.#recent.size > MOST_PEERS) this.#recent.delete(this.#recent.keys().next().value!);
    const excess = count - FREE_FAILURES - 1;
    return excess < 0 ? 0 : Math.min(FIRST_DELAY_MS * 2 ** excess, LONGEST_DELAY_MS);
  }
}
