/** Questions between replicas, and their answers. A question is sent once, and never again. */
import { type Deferred, deferred, startDeadline, untilAborted } from "../../core/async.ts";
import { type ErrorCode, messageOf, ToolCladError } from "../../core/errors.ts";
import { platform } from "../../platform/mod.ts";
import type { Asker, Fleet, Silence, Topic } from "../state.ts";
import { DatabaseAway } from "./driver.ts";
import { type Address, Mailbox } from "./mailbox.ts";
import type { Outbox } from "./outbox.ts";
import type { Presence } from "./presence.ts";
import type { Pulse } from "./pulse.ts";

type Verdict = { answer: unknown } | { refusal: [ErrorCode, string] };

type Message =
  & { readonly id: string }
  & (
    | { readonly kind: "question"; readonly topic: string; readonly question: unknown }
    | { readonly kind: "withdrawal" }
    | { readonly kind: "verdict"; readonly verdict: Verdict }
  );

export class Questions {
  readonly #topics = new Map<string, (question: never, asker: Asker) => unknown>();
  readonly #asked = new Map<string, { replica: string; end: Deferred<Verdict | "gone"> }>();
  readonly #answering = new Map<string, { stop: AbortController; done: Promise<void> }>();
  readonly #mailbox: Mailbox<Message>;
  readonly #presence: Presence;
  readonly #outbox: Outbox;

  constructor(pulse: Pulse, presence: Presence, outbox: Outbox) {
    this.#presence = presence;
    this.#outbox = outbox;
    this.#mailbox = new Mailbox(pulse, presence, (message, from) => this.#receive(message, from));
    pulse.onBeat(async (line) => {
      const gone = [...this.#asked.values()].filter(({ replica }) => !presence.others.has(replica));
      // A replica that stops in good order has answered first.
      await this.#mailbox.collect(line);
      for (const { end } of gone) end.resolve("gone");
    });
  }

  readonly topic: Fleet["topic"] = (name, answer) => {
    this.#topics.set(name, answer);
    return { ask: (...rest) => this.#ask(name, ...rest) as never };
  };

  /** Settles when the questions that are being answered have been. */
  async settled(): Promise<void> {
    await Promise.all([...this.#answering.values()].map(({ done }) => done));
  }

  async #ask(
    topic: string,
    ...[replica, question, ms, signal]: Parameters<Topic<unknown, unknown>["ask"]>
  ): Promise<{ answer: unknown } | Silence> {
    const presence = this.#presence;
    const publicKey = presence.others.get(replica) ?? (await presence.look()).get(replica);
    if (publicKey === undefined) return { silent: "gone", delivered: false };
    const [to, id] = [{ id: replica, publicKey }, platform.randomHex(12)];
    const end = deferred<Verdict | "gone">();
    this.#asked.set(id, { replica, end });
    const deadline = startDeadline(ms, signal);
    try {
      const sent = await this.#mailbox.send(to, { kind: "question", id, topic, question })
        .catch((thrown) => {
          // The database may have taken it all the same, so this must not pass for a refusal.
          if (!(thrown instanceof DatabaseAway)) throw thrown;
        });
      const verdict = sent
        ? await untilAborted(end.promise, deadline.signal).catch(() => "late" as const)
        : "late";
      if (typeof verdict !== "string") {
        if ("answer" in verdict) return verdict;
        throw new ToolCladError(...verdict.refusal);
      }
      const delivered = !sent || !await this.#mailbox.recall(to, sent).catch(() => false);
      if (delivered && verdict === "late") this.#post(to, { kind: "withdrawal", id });
      return { silent: verdict, delivered };
    } finally {
      deadline.dispose();
      this.#asked.delete(id);
    }
  }

  #receive(message: Message, from: Address): void {
    const { id } = message;
    if (message.kind === "withdrawal") return this.#answering.get(id)?.stop.abort();
    if (message.kind === "verdict") return this.#asked.get(id)?.end.resolve(message.verdict);
    const stop = new AbortController();
    const done = this.#judge(message, { replica: from.id, signal: stop.signal })
      .then((verdict) => this.#post(from, { kind: "verdict", id, verdict }))
      .then(() => void this.#answering.delete(id));
    this.#answering.set(id, { stop, done });
  }

  async #judge(asked: { topic: string; question: unknown }, asker: Asker): Promise<Verdict> {
    const answer = this.#topics.get(asked.topic);
    if (!answer) return { refusal: ["busy", "the replica that has this cannot answer just now"] };
    try {
      return { answer: await answer(asked.question as never, asker) ?? null };
    } catch (thrown) {
      return {
        refusal: [thrown instanceof ToolCladError ? thrown.code : "internal", messageOf(thrown)],
      };
    }
  }

  /** For the messages that do no harm if they come twice. */
  #post(to: Address, message: Message): Promise<void> {
    const key = `${message.kind} ${message.id}`;
    return this.#outbox.send(key, () => this.#mailbox.send(to, message));
  }
}
