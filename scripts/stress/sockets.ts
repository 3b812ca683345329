/** Connections to the server under test that say only what they are told to. */
import { connect } from "node:net";

export interface RawConnection {
  /** All that the server has sent. */
  received: string;
  closed: boolean;
  close(): void;
}

export function openRaw(url: string, text = ""): Promise<RawConnection> {
  const { hostname, port } = new URL(url);
  return new Promise((resolve, reject) => {
    const socket = connect({ host: hostname, port: Number(port) }, () => {
      if (text !== "") socket.write(text);
      resolve(raw);
    });
    const raw: RawConnection = { received: "", closed: false, close: () => socket.destroy() };
    socket.on("data", (chunk) => raw.received += chunk).on("close", () => raw.closed = true);
    socket.on("error", reject);
  });
}

/** The head of a request whose body has yet to come. */
export function postHead(bearer: string): string {
  return "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n" +
    `authorization: Bearer ${bearer}\r\ncontent-length: 100\r\n\r\n`;
}

/** Opens them in turn, since a burst would only wait in the system's backlog. */
export async function openMany(
  url: string,
  count: number,
  text?: string,
): Promise<RawConnection[]> {
  const opened: RawConnection[] = [];
  while (opened.length < count) opened.push(await openRaw(url, text));
  return opened;
}

/** What a server under the usual `ulimit -n` is started with. */
export const FEW_DESCRIPTORS = { wrapper: ["prlimit", "--nofile=1024"] };
