/**
 * One login to a host, which sessions share. Its own shell answers questions about the host, and
 * ends with its input: so the connection does not outlive toolclad, however toolclad ends.
 */
import { type Deferred, deferred } from "../../core/async.ts";
import { Capture } from "../../process/capture.ts";
import { ScratchNames } from "../scratch.ts";
import { type Channel, openChannel } from "./channel.ts";
import { type Client, type Destination, makeClient } from "./client.ts";
import { hostUnavailable, loginFailure } from "./failures.ts";
import type { MarkListener } from "./marks.ts";

const LOGIN_MS = 60_000;
const ANSWER_MS = 30_000;
const PING_MS = 5_000;
/** A connection that has been quiet for longer may have died unnoticed. */
const TRUSTED_MS = 5_000;
const REPLY_BYTES = 8192;
const MOST_REPLIES = 10_000;

/** A mark, and what the shell wrote after it. */
export interface Reply {
  readonly words: readonly string[];
  readonly text: Capture;
}

export class Connection {
  readonly destination: Destination;
  /** Rejects with the cause if the login fails. */
  readonly ready: Promise<void>;
  readonly scratch: ScratchNames = new ScratchNames();
  readonly #client: Client;
  readonly #channel: Promise<Channel>;
  readonly #sessions = new Set<Promise<unknown>>();
  #question: { replies: Reply[]; answered: Deferred<boolean> } | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #heardAt = Infinity;
  /** False once it takes no more work. Sessions that it has may go on. */
  usable = true;

  constructor(destination: Destination) {
    this.destination = destination;
    this.#client = makeClient(destination);
    this.#channel = openChannel(this.#client.master, {
      data: (bytes) => this.#question?.replies.at(-1)?.text.add(bytes),
      mark: (words) => {
        const { replies = [], answered } = this.#question ?? {};
        if (words[0] === "done") answered?.resolve(true);
        else if (replies.length < MOST_REPLIES) {
          replies.push({ words, text: new Capture(REPLY_BYTES) });
        }
      },
    }, { data() {}, mark() {} });
    this.ready = this.#logIn();
    this.ready.catch(() => this.usable = false);
  }

  async #logIn(): Promise<void> {
    const channel = await this.#channel;
    let code: number | null | undefined;
    channel.ended.then((exitCode) => {
      [code, this.usable] = [exitCode, false];
      this.#question?.answered.resolve(false);
    });
    if (await this.#exchange(this.scratch.cleanUp, LOGIN_MS)) return;
    throw loginFailure(this.destination, channel.preamble(), code);
  }

  /** `undefined` if no answer came. */
  #exchange(script: string, timeoutMs: number): Promise<Reply[] | undefined> {
    const turn = this.#queue.then(async () => {
      const channel = await this.#channel;
      if (!this.usable) return undefined;
      const { replies, answered } = this.#question = { replies: [], answered: deferred<boolean>() };
      const timer = setTimeout(() => answered.resolve(false), timeoutMs);
      channel.send(`${script} say done`);
      const ok = await answered.promise;
      clearTimeout(timer);
      if (ok) this.heard();
      else this.usable = false;
      return ok ? replies : undefined;
    });
    this.#queue = turn.catch(() => {});
    return turn;
  }

  /** Notes that the host has just answered. */
  heard(): void {
    this.#heardAt = performance.now();
  }

  /** Found out before a tool is sent, since a tool that gets no answer cannot be sent again. */
  async isAlive(): Promise<boolean> {
    if (performance.now() - this.#heardAt > TRUSTED_MS) await this.#exchange("", PING_MS);
    return this.usable;
  }

  /** Runs statements that change nothing there. Each must end in `;`. */
  async ask(script: string): Promise<Reply[]> {
    const replies = await this.#exchange(script, ANSWER_MS);
    if (replies) return replies;
    throw hostUnavailable(
      "it stopped answering before the tool was sent: check the network, and that none of its " +
        "file systems hangs",
    );
  }

  /** Starts another shell over this connection. */
  open(stdout: MarkListener, stderr: MarkListener): Promise<Channel> {
    return openChannel(this.#client.session, stdout, stderr);
  }

  /** Makes `close` wait for a session that is winding down. */
  outlast(session: Promise<unknown>): void {
    this.#sessions.add(session);
    session.then(() => this.#sessions.delete(session));
  }

  /** Never rejects. */
  async close(): Promise<void> {
    this.usable = false;
    const channel = await this.#channel.catch(() => undefined);
    channel?.kill();
    await Promise.all([channel?.ended, ...this.#sessions]);
    await this.#client.remove();
  }
}
