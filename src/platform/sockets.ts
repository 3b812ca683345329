/** The host's ends of a held network. Import it on demand: `node:net` loads slowly. */
import { createSocket } from "node:dgram";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { mendHalfClose } from "./deno_old_sockets.ts";

mendHalfClose();

/** Takes a connection, on which each direction ends by itself. */
export type Accept = (client: Socket) => void;
/** Gives the reply to a message, if it deserves one. Never rejects. */
export type Answer = (message: Uint8Array) => Promise<Uint8Array | undefined>;

export interface Server {
  readonly port: number;
  /** Stops listening, and cuts every connection. */
  close(): void;
}

/** So that a tool cannot use up toolclad's descriptors. */
const MAX_CONNECTIONS = 256;
const ignore = (): void => {};

/** Listens on a Unix socket, or without a path on a free port of 127.0.0.1. */
export function listenAt(path: string | undefined, accept: Accept): Promise<Server> {
  const open = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (client) => {
    client.on("error", ignore);
    if (open.size >= MAX_CONNECTIONS) return void client.destroy();
    open.add(client.once("close", () => open.delete(client)));
    accept(client);
  });
  // Nothing waits for the server's callback, which the old Deno may never make.
  const close = (): void => {
    for (const client of open) client.destroy();
    server.close();
  };
  return new Promise((resolve, reject) => {
    server.on("error", reject).listen(path ? { path } : { host: "127.0.0.1", port: 0 }, () => {
      resolve({ port: path ? 0 : (server.address() as AddressInfo).port, close });
    });
  });
}

/** The first of these addresses that takes a connection. */
async function dial(
  hosts: readonly string[],
  port: number,
  open: Set<Socket>,
): Promise<Socket | undefined> {
  for (const host of hosts) {
    const far = connect({ host, port, allowHalfOpen: true, noDelay: true });
    open.add(far.once("close", () => open.delete(far)));
    const result = await new Promise((resolve) => {
      for (const event of ["connect", "error", "close"]) far.on(event, () => resolve(event));
    });
    if (result === "connect") return far;
    if (result === "close") break;
  }
  return undefined;
}

/**
 * Joins each connection to a destination. An attempt runs to its end even if the client has gone,
 * since `begin` must hear how it went. `close` cuts what is left.
 */
export function forwarder(
  hosts: readonly string[],
  port: number,
  begin: () => (connected: boolean) => void,
): { accept: Accept; close(): void } {
  const open = new Set<Socket>();
  return {
    async accept(client) {
      const settle = begin();
      const far = open.size < MAX_CONNECTIONS ? await dial(hosts, port, open) : undefined;
      settle(far !== undefined);
      if (!far || client.destroyed) return void [client, far].forEach((end) => end?.destroy());
      far.on("error", () => client.destroy());
      client.once("close", () => far.writableEnded && far.readableEnded || far.destroy());
      client.pipe(far).pipe(client);
    },
    close: () => open.forEach((far) => far.destroy()),
  };
}

const framed = (message: Uint8Array): Uint8Array =>
  Uint8Array.from([message.length >> 8, message.length & 255, ...message]);

/** Reads messages that each follow their length in two bytes, as DNS does over TCP. */
function onMessages(socket: Socket, listener: (message: Uint8Array) => void): void {
  let held = new Uint8Array();
  socket.on("data", (chunk) => {
    held = Uint8Array.from([...held, ...chunk]);
    for (let end; held.length >= (end = 2 + (held[0] ?? 0) * 256 + (held[1] ?? 0));) {
      listener(held.slice(2, end));
      held = held.subarray(end);
    }
  });
}

/** Answers such messages, one at a time, so that a client that does not read is not read from. */
export function answerStream(answer: Answer): Accept {
  return (client) => {
    let last = Promise.resolve();
    onMessages(client, (message) => {
      client.pause();
      const mine = last = last.then(async () => {
        const reply = client.destroyed ? undefined : await answer(message);
        if (!reply) return void client.destroy();
        await new Promise((sent) => client.write(framed(reply), sent));
        if (last === mine) client.resume();
      });
    });
    client.once("end", () => last.then(() => client.end()));
  };
}

/** Answers datagrams on a free port of 127.0.0.1. */
export function answerDatagrams(answer: Answer): Promise<Server> {
  let closed = false;
  const socket = createSocket("udp4", async (message, from) => {
    const reply = await answer(new Uint8Array(message));
    if (reply && !closed) socket.send(reply, from.port, from.address, ignore);
  });
  const close = (): void => {
    closed = true;
    socket.close();
  };
  return new Promise((resolve, reject) => {
    socket.on("error", reject).bind(0, "127.0.0.1", () => {
      resolve({ port: socket.address().port, close });
    });
  });
}

/** Sends a DNS message to port 53 of an address. Gives the reply, unless none comes in time. */
export function exchange(
  protocol: "tcp" | "udp",
  host: string,
  message: Uint8Array,
  timeoutMs: number,
): Promise<Uint8Array | undefined> {
  const socket = protocol === "tcp"
    ? connect({ host, port: 53 })
    : createSocket(host.includes(":") ? "udp6" : "udp4");
  let timer: ReturnType<typeof setTimeout>;
  return new Promise<Uint8Array | undefined>((resolve) => {
    const fail = (): void => resolve(undefined);
    const take = (reply: Uint8Array): void => {
      if (reply[0] === message[0] && reply[1] === message[1]) resolve(new Uint8Array(reply));
    };
    timer = setTimeout(fail, timeoutMs);
    if ("send" in socket) socket.on("error", fail).on("message", take).send(message, 53, host);
    else {
      onMessages(socket.on("error", fail).on("close", fail), take);
      socket.write(framed(message));
    }
  }).finally(() => {
    clearTimeout(timer);
    if ("send" in socket) socket.close();
    else socket.destroy();
  });
}
