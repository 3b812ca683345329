/** Accepts the JWT access tokens of the team's identity provider. */
import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTPayload, jwtVerify } from "jose";
import { isTable, itemsOf, own } from "../../core/data.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { resolve } from "../../platform/path.ts";
import type { OAuthConfig } from "../../project/config/serve.ts";
import { readOperatorFile } from "../../project/files.ts";
import type { Log } from "../log.ts";
import type { Caller, Rejection } from "./caller.ts";
import { discover, fetchJson, isSecureUrl } from "./provider.ts";

/** With a shared secret, whoever can check a token can make one. */
const ALGORITHMS = "RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519".split(" ");
const CLOCK_SKEW_SECONDS = 30;
const FRESH_MS = 5 * 60_000;
/** Keys serve this long while the provider is away. */
const USABLE_MS = 24 * 60 * 60_000;
/** Anyone can send a token with an unknown key, and must not be able to flood the provider so. */
const PAUSE_MS = 5000;

type Keys = ReturnType<typeof createLocalJWKSet>;

/** A claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`. */
function claimOf(payload: JWTPayload, name: string): unknown {
  return own(payload, name) ?? name.split(".")
    .reduce<unknown>((value, key) => isTable(value) ? own(value, key) : undefined, payload);
}

export class OAuth {
  readonly config: OAuthConfig;
  readonly #file: string | undefined;
  readonly #log: Log;
  readonly #now: () => number;
  #keys: { set: Keys; at: number } | undefined;
  #asked: { at: number; done: Promise<void> } | undefined;

  /** Throws for settings that could never work. The provider need not be up yet. */
  constructor(config: OAuthConfig, projectRoot: string, log: Log, now = () => performance.now()) {
    this.config = config;
    this.#file = config.jwks_file === undefined
      ? undefined
      : resolve(projectRoot, config.jwks_file);
    this.#log = log;
    this.#now = now;
    const refuse = (message: string): never => {
      throw new ToolCladError("invalid_config", `[serve.oauth] ${message}`);
    };
    if (!isSecureUrl(config.issuer)) {
      refuse(`issuer must be an https URL, not ${quoted(config.issuer)}`);
    }
    if (config.audience === "") refuse("audience is empty: give this server's MCP URL");
    const scope = config.scopes?.find((scope) => !/^[!#-[\]-~]+$/.test(scope));
    if (scope !== undefined) refuse(`scopes has ${quoted(scope)}: write each scope as one word`);
    try {
      if (this.#file !== undefined) this.#keys = { set: this.#readKeys(this.#file), at: now() };
    } catch (thrown) {
      refuse(`jwks_file must hold the provider's JSON Web Key Set: ${messageOf(thrown)}`);
    }
  }

  async verify(token: string): Promise<Caller | Rejection> {
    const age = (): number => this.#now() - (this.#keys?.at ?? -Infinity);
    if (age() > USABLE_MS) await this.refresh();
    else if (age() > FRESH_MS) this.refresh();
    if (age() > USABLE_MS) {
      return { status: 503, reason: "the identity provider's keys cannot be had" };
    }
    try {
      return this.#callerOf(
        await this.#check(token).catch(async (thrown) => {
          const newKey = thrown instanceof errors.JWKSNoMatchingKey ||
            thrown instanceof errors.JWSSignatureVerificationFailed;
          if (!newKey) throw thrown;
          await this.refresh();
          return this.#check(token);
        }),
      );
    } catch (thrown) {
      // These messages name a claim or a header, and never its value.
      const known = thrown instanceof errors.JWTClaimValidationFailed ||
        thrown instanceof errors.JWTExpired;
      const cause = known ? thrown.message : "it is not signed by one of the provider's keys";
      return { status: 401, reason: `the JWT is not valid: ${cause}` };
    }
  }

  /** Reads the keys again, unless that has just been tried. Never rejects. */
  refresh(): Promise<void> {
    const at = this.#now();
    if (this.#asked && at - this.#asked.at < PAUSE_MS) return this.#asked.done;
    const read = async (): Promise<Keys> =>
      this.#file !== undefined ? this.#readKeys(this.#file) : createLocalJWKSet(
        await fetchJson((await discover(this.config.issuer)).jwks_uri) as unknown as JSONWebKeySet,
      );
    const done = read().then(
      (set) => void (this.#keys = { set, at }),
      (thrown) => this.#log.error("provider_failed", { message: messageOf(thrown) }),
    );
    this.#asked = { at, done };
    return done;
  }

  #readKeys(file: string): Keys {
    return createLocalJWKSet(JSON.parse(readOperatorFile(file, { walked: false })));
  }

  async #check(token: string): Promise<JWTPayload> {
    const { issuer, audience } = this.config;
    const rules = { issuer, audience, algorithms: ALGORITHMS, requiredClaims: ["exp"] };
    const options = { ...rules, clockTolerance: CLOCK_SKEW_SECONDS };
    return (await jwtVerify(token, this.#keys!.set, options)).payload;
  }

  #callerOf(payload: JWTPayload): Caller | Rejection {
    const { name_claim, groups_claim, scopes = [] } = this.config;
    const name = claimOf(payload, name_claim);
    if (typeof name !== "string" || name === "") {
      return {
        status: 401,
        reason: `the JWT has no claim ${quoted(name_claim)} to name its caller`,
      };
    }
    // Anyone can type an address at some providers.
    if (name_claim === "email" && payload.email_verified === false) {
      return { status: 401, reason: "the JWT's email address has not been verified" };
    }
    const groups = itemsOf(claimOf(payload, groups_claim));
    // Entra leaves out a long list. Going on without it would slip past a forbid on a group.
    const elsewhere = isTable(payload._claim_names) && own(payload._claim_names, groups_claim);
    if (elsewhere || !groups.every((group) => typeof group === "string")) {
      return {
        status: 401,
        reason: `the JWT's claim ${quoted(groups_claim)} is not a list of names`,
      };
    }
    const granted = itemsOf(payload.scope ?? payload.scp).join(" ").split(" ");
    const missing = scopes.find((scope) => !granted.includes(scope));
    if (missing === undefined) return { name, groups };
    return { status: 403, reason: `the JWT lacks the scope ${quoted(missing)}` };
  }
}
