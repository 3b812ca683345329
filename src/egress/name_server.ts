/** A held program's only name server. It knows the validated names, and notes any other. */
import { own } from "../core/data.ts";
import { parseAddress } from "../core/net/range.ts";
import { platform } from "../platform/mod.ts";
import {
  type Accept,
  answerDatagrams,
  answerStream,
  exchange,
  listenAt,
} from "../platform/sockets.ts";
import {
  asksForAddress,
  isTruncated,
  parseQuestion,
  passedOn,
  queryFor,
  type Question,
  RCODE,
  replyTo,
  reverseName,
} from "./dns_message.ts";
import { MAX_BLOCKED, type Reach } from "./reach.ts";
import type { NameServerPorts } from "./rules.ts";

const UPSTREAM_TIMEOUT_MS = 2000;
const MAX_UPSTREAM_AT_ONCE = 32;
/** Many programs ask these of every peer, only to print the answer. */
const REVERSE_NAME = /^(?:(?:\d{1,3}\.){4}in-addr|(?:[\da-f]\.){32}ip6)\.arpa$/;

function systemServers(): string[] {
  const path = "/etc/resolv.conf";
  const text = platform.files.stat(path) ? new TextDecoder().decode(platform.files.read(path)) : "";
  const listed = Array.from(text.matchAll(/^nameserver\s+(\S+)/gm), (match) => match[1]!);
  return listed.length > 0 ? listed.slice(0, 3) : ["127.0.0.1"];
}

async function askSystem(question: Question): Promise<Uint8Array | undefined> {
  const id = parseInt(platform.randomHex(2), 16);
  const query = queryFor(question.name.toLowerCase(), question.type, id);
  for (const server of systemServers()) {
    let reply = await exchange("udp", server, query, UPSTREAM_TIMEOUT_MS);
    if (reply && isTruncated(reply)) {
      reply = await exchange("tcp", server, query, UPSTREAM_TIMEOUT_MS);
    }
    if (reply) return passedOn(reply, question);
  }
  return undefined;
}

export class NameServer {
  reach: Reach;
  readonly #refused = new Set<string>();
  #waiting = 0;

  constructor(reach: Reach) {
    this.reach = reach;
  }

  readonly answer = async (query: Uint8Array): Promise<Uint8Array | undefined> => {
    const question = parseQuestion(query);
    if (!question) return undefined;
    const name = question.name.toLowerCase();
    const addresses = own(this.reach.names, name)?.map((text) => parseAddress(text)!.first);
    if (this.#mayLookUp(name) && !(addresses && asksForAddress(question))) {
      return await this.#lookUp(question) ?? replyTo(question, RCODE.failure);
    }
    if (addresses) return replyTo(question, RCODE.ok, addresses);
    if (this.#refused.size <= MAX_BLOCKED && !REVERSE_NAME.test(name)) {
      this.#refused.add(question.name || ".");
    }
    return replyTo(question, RCODE.noSuchName);
  };

  readonly serveStream: Accept = answerStream(this.answer);

  /** Listens on the host's loopback until what it defers is called. */
  async listen(defer: (undo: () => void) => void): Promise<NameServerPorts> {
    const tcp = await listenAt(undefined, this.serveStream);
    defer(tcp.close);
    const udp = await answerDatagrams(this.answer);
    defer(udp.close);
    return { tcp: tcp.port, udp: udp.port };
  }

  /** The names that were asked for in vain since the last call. */
  takeRefused(): string[] {
    const names = [...this.#refused];
    this.#refused.clear();
    return names;
  }

  #mayLookUp(name: string): boolean {
    return this.reach.lookups.some((host) => {
      const address = parseAddress(host);
      return name === host || (address !== undefined && name === reverseName(address.first));
    });
  }

  async #lookUp(question: Question): Promise<Uint8Array | undefined> {
    if (this.#waiting >= MAX_UPSTREAM_AT_ONCE) return undefined;
    this.#waiting++;
    return await askSystem(question).catch(() => undefined).finally(() => this.#waiting--);
  }
}
