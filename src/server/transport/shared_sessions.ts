/**
 * Sessions that any replica can serve. The database has what a client said when it began, and a
 * replica that meets the session for the first time plays that to a server of its own.
 */
import { mapValues } from "../../core/data.ts";
import { askAll } from "../../state/ask_all.ts";
import { type HandleStore, newHandle } from "../../state/handles.ts";
import type { Fleet, Records, State, Topic } from "../../state/state.ts";
import type { ClientCapabilities, JSONRPCMessage } from "../sdk.ts";
import { cancelledIn, type Session } from "./session.ts";

export const SESSIONS_KEPT = { count: 1000, lifetimeMs: 24 * 60 * 60_000 };

/** How long a replica goes on with its own copy before it looks whether the session has ended. */
const TRUST_MS = 10_000;
const RELAY_MS = 3000;
const MOST_VERSION_CHARACTERS = 64;

/** As much of an `initialize` request as the server acts on. */
interface Opening {
  readonly protocolVersion: string;
  readonly capabilities: ClientCapabilities;
}

/** A client's message for the replica that it concerns. With none, the session has ended. */
interface Relayed extends Pick<Session, "id" | "principal"> {
  readonly message?: JSONRPCMessage;
}

interface Local {
  readonly store: HandleStore<Session>;
  open(principal: string, id: string): Promise<Session>;
}

export class SharedSessions {
  readonly #openings: Records<Opening>;
  readonly #others: Topic<Relayed, void>;
  readonly #restoring = new Map<string, Promise<Session | undefined>>();
  readonly #lookedAt = new WeakMap<Session, number>();
  readonly #deliverers = new WeakMap<Session, (message: JSONRPCMessage) => void>();
  readonly #fleet: Fleet;
  readonly #local: Local;

  constructor(state: State, fleet: Fleet, local: Local) {
    this.#openings = state.records("session", SESSIONS_KEPT);
    this.#fleet = fleet;
    this.#local = local;
    this.#others = fleet.topic("session", ({ id, principal, message }: Relayed) => {
      const session = local.store.get(principal, id);
      if (session && message) this.#deliverers.get(session)!(message);
      else if (session) this.#drop(session);
    });
  }

  add(session: Session, { protocolVersion, capabilities }: Opening): Promise<void> {
    const { form, url } = capabilities.elicitation ?? {};
    const elicitation = mapValues({ ...form && { form }, ...url && { url } }, () => ({}));
    this.#lookedAt.set(session, performance.now());
    return this.#openings.put(session.principal, session.id, {
      protocolVersion: protocolVersion.slice(0, MOST_VERSION_CHARACTERS),
      capabilities: capabilities.elicitation ? { elicitation } : {},
    });
  }

  async end({ id, principal }: Session): Promise<void> {
    await this.#openings.delete(principal, id);
    await this.#tellAll({ id, principal });
  }

  async find(principal: string, id: string): Promise<Session | undefined> {
    const key = JSON.stringify([principal, id]);
    const session = !this.#restoring.has(key) && this.#local.store.get(principal, id);
    if (!session) {
      const restoring = this.#restoring.get(key) ??
        this.#restore(principal, id).finally(() => this.#restoring.delete(key));
      this.#restoring.set(key, restoring);
      return restoring;
    }
    if (performance.now() - this.#lookedAt.get(session)! < TRUST_MS) return session;
    this.#lookedAt.set(session, performance.now());
    // A session is no guard, so it goes on while the database is away.
    if (await this.#openings.get(principal, id).catch(() => true)) return session;
    return void this.#drop(session);
  }

  /**
   * Passes a cancellation on to every replica, and an answer to the one that asked. For that, the
   * server's own requests go out under ids that name the replica.
   */
  relayFor(session: Session): void {
    const { transport, id, principal } = session;
    const [send, receive] = [transport.send.bind(transport), transport.onmessage!];
    // The nonce keeps an answer to an earlier copy of this session from counting for this one.
    const prefix = `${this.#fleet.id}.${newHandle().slice(0, 8)}.`;
    transport.send = (message, options) => {
      const cancelled = cancelledIn(message);
      if ("method" in message && "id" in message) message = { ...message, id: prefix + message.id };
      else if ("method" in message && cancelled !== undefined) {
        message = { ...message, params: { ...message.params, requestId: prefix + cancelled } };
      }
      return send(message, options);
    };
    const deliver: typeof receive = (message, extra) => {
      if ("method" in message) return receive(message, extra);
      const asked = `${message.id}`;
      if (asked.startsWith(prefix)) receive({ ...message, id: +asked.slice(prefix.length) }, extra);
    };
    this.#deliverers.set(session, deliver);
    transport.onmessage = (message, extra) => {
      const asker = "method" in message ? this.#fleet.id : `${message.id}`.split(".")[0]!;
      if (cancelledIn(message) !== undefined) this.#tellAll({ id, principal, message });
      if (asker === this.#fleet.id) deliver(message, extra);
      else this.#others.ask(asker, { id, principal, message }, RELAY_MS).catch(() => {});
    };
  }

  async #restore(principal: string, id: string): Promise<Session | undefined> {
    const opening = await this.#openings.get(principal, id);
    if (!opening) return undefined;
    const session = await this.#local.open(principal, id);
    this.#lookedAt.set(session, performance.now());
    const params = { ...opening, clientInfo: { name: "restored", version: "0" } };
    const headers = {
      "accept": "application/json, text/event-stream",
      "content-type": "application/json",
    };
    const answer = await session.transport.handleRequest(
      new Request("http://localhost/mcp", { method: "POST", headers }),
      { parsedBody: { jsonrpc: "2.0", id: newHandle(), method: "initialize", params } },
    );
    await answer.text();
    return session;
  }

  #drop({ id, server }: Session): void {
    this.#local.store.delete(id);
    server.close().catch(() => {});
  }

  #tellAll(relayed: Relayed): Promise<unknown> {
    return askAll(this.#fleet, this.#others, relayed, RELAY_MS).catch(() => {});
  }
}
