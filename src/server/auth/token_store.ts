/** The token file, as it now is. */
import { messageOf } from "../../core/errors.ts";
import { platform } from "../../platform/mod.ts";
import { stampOf } from "../../project/watch.ts";
import type { Log } from "../log.ts";
import type { Caller } from "./caller.ts";
import { type Callers, readTokenFile } from "./tokens.ts";

const LOOK_MS = 1000;

export class TokenStore {
  readonly #entries = new Map<string, { caller: Caller; withdraw(): void }>();
  readonly #file: string | undefined;
  readonly #log: Log;
  readonly #onCallerGone: (name: string) => void;
  readonly #timer: ReturnType<typeof setInterval> | undefined;
  #seen = { info: "", content: "" };

  /** `onCallerGone` is told when a caller's last token has been withdrawn. */
  constructor(
    callers: Callers,
    file: string | undefined,
    log: Log,
    onCallerGone: (name: string) => void,
  ) {
    this.#file = file;
    this.#log = log;
    this.#onCallerGone = onCallerGone;
    this.#adopt(callers);
    if (file === undefined) return;
    this.#timer = setInterval(
      () => (stampOf([file]) || "gone") !== this.#seen.content && this.reload(),
      LOOK_MS,
    );
  }

  find(token: string): Caller | undefined {
    return this.withDigest(platform.sha256(token));
  }

  /** Looks at the file first, so that no request gets in after its token was removed. */
  withDigest(digest: string): Caller | undefined {
    if (this.#info() !== this.#seen.info) this.reload();
    return this.#entries.get(digest)?.caller;
  }

  /** A file that cannot be used changes nothing, since it may be in the middle of a save. */
  reload(): void {
    if (this.#file === undefined) return;
    const first = this.#seen.content === "";
    this.#seen = { info: this.#info(), content: stampOf([this.#file]) || "gone" };
    try {
      this.#adopt(readTokenFile(this.#file));
      if (!first) this.#log.info("tokens_reloaded", { tokens: this.#entries.size });
    } catch (thrown) {
      const message = `${messageOf(thrown)}; the tokens that were loaded before still hold`;
      this.#log.error("load_failed", { file: this.#file, message });
    }
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #info(): string {
    try {
      return this.#file === undefined
        ? ""
        : JSON.stringify(platform.files.stat(this.#file) ?? null);
    } catch {
      return "unreadable";
    }
  }

  #adopt(callers: Callers): void {
    const names = new Set(callers.values());
    for (const [digest, { caller, withdraw }] of this.#entries) {
      if (callers.get(digest) === caller.name) continue;
      this.#entries.delete(digest);
      withdraw();
      if (!names.has(caller.name)) this.#onCallerGone(caller.name);
    }
    for (const [digest, name] of callers) {
      if (this.#entries.has(digest)) continue;
      const life = new AbortController();
      const caller = { name, withdrawn: life.signal, tokenDigest: digest };
      this.#entries.set(digest, { caller, withdraw: () => life.abort() });
    }
  }
}
