/**
 * The browser's only way out: a SOCKS5 proxy on loopback. Every request, whatever made it, is a
 * tunnel to a named host, so there is no HTTP to parse and no kind of request to overlook.
 */
import { startDeadline } from "../../core/async.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { portOf } from "../../platform/proxy.ts";
import { canonicalHost } from "./spec.ts";
import { type Connection, type Listener, listenOnLoopback } from "../../platform/tcp.ts";
import { approveHost, type HostRules } from "./host_rules.ts";
import type { Journal } from "./journal.ts";
import { authority, type Destination, dial, type Upstream } from "./upstream.ts";

const [VERSION, NO_AUTHENTICATION, CONNECT, BY_NAME] = [5, 0, 1, 3];
const [GRANTED, FAILED] = [0, 1];
const CONNECT_TIMEOUT_MS = 10_000;
const FAILURES_KEPT = 256;

const reply = (code: number): Uint8Array => Uint8Array.of(VERSION, code, 0, 1, 0, 0, 0, 0, 0, 0);

/** Chromium always sends the host as text, an IP address too. */
async function readRequest(client: Connection): Promise<{ host: string; port: number }> {
  const [version, methods] = await client.read(2);
  if (version !== VERSION) throw new Error("not SOCKS5");
  await client.read(methods!);
  client.write(Uint8Array.of(VERSION, NO_AUTHENTICATION));
  const [, command, , kind, length] = await client.read(5);
  if (command !== CONNECT || kind !== BY_NAME) throw new Error("not a request for a tunnel");
  const host = new TextDecoder().decode(await client.read(length!));
  const [high, low] = await client.read(2);
  return { host: canonicalHost(host) ?? host, port: high! * 256 + low! };
}

export class FilteringProxy {
  readonly #tunnels = new Map<Connection, Destination>();
  readonly #failures = new Map<string, string>();
  readonly #closing = new AbortController();
  readonly #upstream: Upstream | undefined;
  readonly #journal: Journal;
  #rules: HostRules;
  #listener: Listener | undefined;

  constructor(rules: HostRules, upstream: Upstream | undefined, journal: Journal) {
    this.#rules = rules;
    this.#upstream = upstream;
    this.#journal = journal;
  }

  /** Returns the port. */
  async listen(): Promise<number> {
    this.#listener = await listenOnLoopback((client) => {
      this.#serve(client).catch(() => client.destroy());
    });
    return this.#listener.port;
  }

  /** Applies from now on, and cuts the open tunnels that it would not have allowed. */
  async setRules(rules: HostRules): Promise<void> {
    this.#rules = rules;
    for (const [server, { host, address }] of this.#tunnels) {
      await approveHost(host, { ...rules, resolver: () => [address] })
        .catch(() => server.destroy());
    }
  }

  /** Why the last tunnel for this URL was not made. Chromium itself knows only that it failed. */
  whyFailed(url: string): string | undefined {
    const address = new URL(url);
    const host = canonicalHost(address.hostname) ?? address.hostname;
    return this.#failures.get(authority(host, portOf(address)));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const servers = [...this.#tunnels.keys()];
    for (const server of servers) server.destroy();
    await Promise.all([this.#listener?.close(), ...servers.map((server) => server.closed)]);
  }

  async #serve(client: Connection): Promise<void> {
    const { host, port } = await readRequest(client);
    const target = authority(host, port);
    try {
      const server = await this.#open(host, port);
      this.#failures.delete(target);
      client.write(reply(GRANTED));
      client.join(server);
    } catch (thrown) {
      const blocked = thrown instanceof ToolCladError;
      if (blocked) this.#journal.block(target, thrown.message);
      if (this.#failures.size >= FAILURES_KEPT) this.#failures.clear();
      this.#failures.set(target, `${blocked ? "blocked: " : ""}${messageOf(thrown)}`);
      client.write(reply(FAILED));
      client.finish();
    }
  }

  async #open(host: string, port: number): Promise<Connection> {
    let failure: unknown;
    for (const address of await approveHost(host, this.#rules)) {
      const deadline = startDeadline(CONNECT_TIMEOUT_MS, this.#closing.signal);
      try {
        const server = await dial({ host, port, address }, this.#upstream, deadline.signal);
        this.#tunnels.set(server, { host, port, address });
        server.closed.then(() => this.#tunnels.delete(server));
        return server;
      } catch (thrown) {
        failure = thrown;
      } finally {
        deadline.dispose();
      }
    }
    throw failure;
  }
}
