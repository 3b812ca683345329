/** Plain TCP, for the browser's filtering proxy. Import it on demand: `node:net` loads slowly. */
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** One end of a TCP connection. */
export class Connection {
  /** Settles when the connection has closed, for whatever reason. */
  readonly closed: Promise<void>;
  readonly #socket: Socket;

  constructor(socket: Socket) {
    this.#socket = socket;
    // A reset is followed by "close", which is all that a reader needs to know.
    socket.on("error", () => {});
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
  }

  /** Exactly `length` bytes. Rejects if the connection ends first. */
  read(length: number): Promise<Uint8Array> {
    const socket = this.#socket;
    return new Promise((resolve, reject) => {
      const attempt = (): void => {
        const bytes: Uint8Array | null = length === 0 ? new Uint8Array() : socket.read(length);
        if (bytes === null && !socket.destroyed) return;
        socket.off("readable", attempt).off("close", attempt);
        if (bytes?.length === length) resolve(bytes);
        else reject(new Error("the connection was closed"));
      };
      socket.on("readable", attempt).on("close", attempt);
      attempt();
    });
  }

  write(bytes: Uint8Array): void {
    this.#socket.write(bytes);
  }

  /** Carries bytes both ways until either side closes. */
  join(other: Connection): void {
    for (const [from, to] of [[this, other], [other, this]] as const) {
      from.#socket.pipe(to.#socket);
      from.closed.then(() => to.finish());
    }
  }

  /** Closes once all that was written has been sent. */
  finish(): void {
    this.#socket.end(() => this.destroy());
  }

  destroy(): void {
    this.#socket.destroy();
  }
}

/** Connects to an address or a name. Rejects with the system's code, such as `ECONNREFUSED`. */
export function connectTo(host: string, port: number, signal: AbortSignal): Promise<Connection> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const socket = connect({ host, port, noDelay: true });
    const connection = new Connection(socket);
    const giveUp = (): void => {
      socket.destroy();
      reject(new Error("ETIMEDOUT"));
    };
    signal.addEventListener("abort", giveUp, { once: true });
    socket.once("error", (error: Error & { code?: string }) => {
      reject(new Error(error.code ?? error.message));
    });
    socket.once("connect", () => {
      signal.removeEventListener("abort", giveUp);
      resolve(connection);
    });
  });
}

export interface Listener {
  readonly port: number;
  /** Stops listening, and cuts every connection. */
  close(): Promise<void>;
}

/** Listens on a free port of 127.0.0.1. */
export function listenOnLoopback(accept: (connection: Connection) => void): Promise<Listener> {
  const open = new Set<Connection>();
  const server = createServer({ noDelay: true }, (socket) => {
    const connection = new Connection(socket);
    open.add(connection);
    connection.closed.then(() => open.delete(connection));
    accept(connection);
  });
  const close = async (): Promise<void> => {
    server.close();
    for (const connection of open) connection.destroy();
    await Promise.all([...open].map((connection) => connection.closed));
  };
  return new Promise((resolve, reject) => {
    server.on("error", reject);
    server.listen(0, "127.0.0.1", () => {
      resolve({ port: (server.address() as AddressInfo).port, close });
    });
  });
}
