/** Delivers messages to `[approvals] webhook`, signed as Standard Webhooks says. Nothing waits for it. */
import { fromBase64, utf8 } from "../../core/encoding.ts";
import { messageOf } from "../../core/errors.ts";
import { pause } from "../../core/waiting.ts";
import { platform } from "../../platform/mod.ts";
import { type ApprovalsConfig, isWebUrl, secretNamed } from "../../project/config/approvals.ts";
import { readSecret } from "../../project/secrets.ts";
import { inTime } from "../../signing/download.ts";
import type { Log } from "../log.ts";

/** The waits between one try and the next. */
const RETRY_MS = [1000, 4000, 15_000, 60_000, 180_000];
const MOST_UNDELIVERED = 1000;
const KEY_PREFIX = "whsec_";

interface Receiver {
  readonly url: string;
  readonly key: Uint8Array | undefined;
}

/** The URL is a secret too, so no error quotes it. */
export function secretsOf({ webhook = "", webhook_secret }: ApprovalsConfig): Receiver {
  const name = secretNamed(webhook);
  const url = name === undefined ? webhook : readSecret(name);
  if (!isWebUrl(url)) throw new Error(`the secret '${name}' is not an http or https URL`);
  if (webhook_secret === undefined) return { url, key: undefined };
  const key = readSecret(secretNamed(webhook_secret)!);
  return {
    url,
    key: key.startsWith(KEY_PREFIX) ? fromBase64(key.slice(KEY_PREFIX.length)) : utf8(key),
  };
}

function post({ url, key }: Receiver, id: string, body: string): Promise<Response> {
  const time = `${Math.floor(Date.now() / 1000)}`;
  const signature = key &&
    platform.nodeCrypto().createHmac("sha256", key).update(`${id}.${time}.${body}`).digest(
      "base64",
    );
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": time,
    ...signature && { "webhook-signature": `v1,${signature}` },
  };
  return inTime(async (signal) => {
    const response = await platform.fetch(url, { method: "POST", headers, body, signal });
    await response.body?.cancel().catch(() => {});
    return response;
  });
}

export class Webhook {
  /** The latest delivery about each request. An answer must not overtake its request. */
  readonly #latest = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();
  readonly #config: () => ApprovalsConfig | undefined;
  readonly #log: Log;
  readonly #retryMs: readonly number[];
  #undelivered = 0;

  constructor(config: () => ApprovalsConfig | undefined, log: Log, retryMs = RETRY_MS) {
    this.#config = config;
    this.#log = log;
    this.#retryMs = retryMs;
  }

  send(about: string, message: () => object): void {
    const config = this.#config();
    if (config?.webhook === undefined) return;
    const fail = (thrown: unknown): void =>
      this.#log.error("webhook_failed", { id: about, message: messageOf(thrown) });
    if (this.#undelivered >= MOST_UNDELIVERED) return fail("too many messages are undelivered");
    this.#undelivered++;
    const delivery = Promise.resolve(this.#latest.get(about))
      .then(() => this.#deliver(secretsOf(config), JSON.stringify(message())))
      .catch(fail)
      .then(() => {
        this.#undelivered--;
        if (this.#latest.get(about) === delivery) this.#latest.delete(about);
      });
    this.#latest.set(about, delivery);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#latest.values());
  }

  async #deliver(receiver: Receiver, body: string): Promise<void> {
    const id = `msg_${platform.randomHex(12)}`;
    const { pathname, search } = new URL(receiver.url);
    for (let tries = 1;; tries++) {
      const answer = await post(receiver, id, body).catch(messageOf);
      const unreachable = typeof answer === "string";
      if (!unreachable && answer.ok) return;
      const passing = unreachable || answer.status >= 500 || [408, 429].includes(answer.status);
      const wait = this.#retryMs[tries - 1];
      if (!passing || wait === undefined || this.#closing.signal.aborted) {
        const why = unreachable
          ? answer.replaceAll(pathname + search, "/")
          : `the answer was HTTP ${answer.status}`;
        throw new Error(`${why} (try ${tries}, the last)`);
      }
      const asked = unreachable ? 0 : Number(answer.headers.get("retry-after")) * 1000 || 0;
      await pause(Math.max(wait, Math.min(asked, RETRY_MS.at(-1)!)), this.#closing.signal);
    }
  }
}
