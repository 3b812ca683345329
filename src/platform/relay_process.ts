/** The relay's half that runs inside a held namespace, and how each build starts it. */
import { mendHalfClose } from "./deno_old_sockets.ts";
import { platform } from "./mod.ts";

interface Door {
  readonly host: string;
  readonly port: number;
  /** A Unix socket in the working folder. */
  readonly socket: string;
}

/** One line of the relay's stdin. Once all is in place, it answers with the number of
 * connections that it has taken for destinations. */
export interface RelayOrder {
  /** Routing messages for the kernel. */
  readonly netlink: number[][];
  readonly streams: Door[];
  /** DNS over UDP, which crosses the socket as DNS over TCP would. */
  readonly datagrams: Door[];
}

/** Its own text is run in a new process, so it may use nothing from outside itself. */
function runRelay(load: typeof process.getBuiltinModule): void {
  const [net, dgram, fs] = [load("node:net"), load("node:dgram"), load("node:fs")];
  const own = load("node:process");
  const tellKernel = (message: number[]): void => {
    const transfer = { parameters: ["i32", "buffer", "usize"], result: "i32" } as const;
    const { symbols: libc } = Deno.dlopen("libc.so.6", {
      socket: { parameters: ["i32", "i32", "i32"], result: "i32" },
      close: { parameters: ["i32"], result: "i32" },
      write: transfer,
      read: transfer,
    });
    const [netlink, raw, answer] = [16, 3, new Int32Array(64).fill(-1)];
    const socket = libc.socket(netlink, raw, 0);
    libc.write(socket, new Uint8Array(message), BigInt(message.length));
    libc.read(socket, answer, BigInt(answer.byteLength));
    libc.close(socket);
    if (answer[4] !== 0) throw new Error(`cannot add an address (error ${-answer[4]!})`);
  };
  let taken = 0;
  const stream = ({ host, port, socket: path }: Door): Promise<void> =>
    new Promise((listening, failed) => {
      net.createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
        const far = net.connect({ path, allowHalfOpen: true });
        if (!path.endsWith("dns")) taken++;
        // The other half must hear of a connection, however soon it is reset.
        const cut = (): unknown =>
          far.connecting ? far.once("connect", () => far.destroy()) : far.destroy();
        client.on("error", cut).pipe(far);
        far.on("error", () => client.destroy()).pipe(client);
      }).on("error", (error) => {
        failed(error);
        // Deno cannot accept a connection that has been reset, as a scanner's is. It counts too.
        if (path.endsWith("dns")) return;
        taken++;
        const far = net.connect({ path }, () => far.destroy()).on("error", () => {});
      }).listen(port, host, listening);
    });
  const datagram = ({ host, port, socket: path }: Door): Promise<void> =>
    new Promise((listening, failed) => {
      const server = dgram.createSocket("udp4", (query, from) => {
        const far = net.connect({ path });
        const bytes: number[] = [];
        far.on("error", () => {}).on("data", (chunk) => {
          bytes.push(...chunk);
          if (bytes.length < 2 || bytes.length < 2 + bytes[0]! * 256 + bytes[1]!) return;
          server.send(new Uint8Array(bytes.slice(2)), from.port, from.address, () => {});
          far.destroy();
        }).write(new Uint8Array([query.length >> 8, query.length & 255, ...query]));
      });
      server.on("error", failed).bind(port, host, listening);
    });
  const obey = async (order: RelayOrder): Promise<void> => {
    order.netlink.forEach(tellKernel);
    await Promise.all([...order.streams.map(stream), ...order.datagrams.map(datagram)]);
    // Connections that the kernel has already made are taken first.
    await new Promise((resolve) => setTimeout(resolve, 2));
    console.log(`${taken}`);
  };
  let input = "";
  own.stdin.on("data", (chunk) => {
    const lines = (input + chunk).split("\n");
    input = lines.pop()!;
    for (const line of lines) {
      obey(JSON.parse(line)).catch((error) => {
        console.error(error.message);
        own.exit(1);
      });
    }
  }).on("end", () => {
    // toolclad was killed, and cannot do this itself.
    try {
      for (const name of fs.readdirSync(".")) fs.unlinkSync(name);
      fs.rmdirSync(own.cwd());
    } finally {
      own.exit(0);
    }
  });
  console.log("started");
}

/** For the compiled toolclad, started as {@link relayCommand} says. The relay ends the process. */
export function becomeRelay(): Promise<never> {
  mendHalfClose();
  runRelay(process.getBuiltinModule);
  return new Promise(() => {});
}

const isDeno = (): boolean => platform.runtime.startsWith("deno");

/** Whether the relay can give itself an address, where `ip` is not installed. */
export const canAddAddresses = isDeno;

/** How to start a relay, unless this is someone else's compiled program. */
export function relayCommand(): { argv: string[]; env: Record<string, string> } | undefined {
  if (!isDeno()) {
    // Electron and single-executable applications do not take Node's options.
    if (!/\/node[^/]*$/.test(process.execPath)) return undefined;
    return { argv: [process.execPath, "-e", `(${runRelay})(require)`], env: {} };
  }
  const [executable, ...rest] = platform.selfCommand() as [string, ...string[]];
  const env = { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", DENO_DIR: "/dev/null" };
  if (rest.length === 0) {
    const isToolclad = Symbol.for("toolclad.cli") in globalThis;
    return isToolclad ? { argv: [executable, "--network-relay"], env } : undefined;
  }
  const code = `(${runRelay})(process.getBuiltinModule)`;
  return { argv: [executable, "eval", "--no-config", "--no-lock", code], env };
}
