/** MCP on standard input and output. A bad line gets an error, and the connection goes on. */
import { Lines, type LongLine } from "../../core/lines.ts";
import { platform } from "../../platform/mod.ts";
import { openWriteQueue } from "../../platform/write_queue.ts";
import type { Log } from "../log.ts";
import { createServer, type Endpoint } from "./protocol.ts";
import {
  INVALID_REQUEST,
  type JSONRPCMessage,
  PARSE_ERROR,
  parseJSONRPCMessage,
  type Server,
  serveStdio,
  type Transport,
} from "../sdk.ts";
import type { Service } from "../service.ts";
import type { Settings } from "../settings.ts";

/** Past this, no more requests are read until the client has taken its replies. */
const MOST_BACKLOG = 16 * 1024 * 1024;
const ID = String.raw`"id"\s*:\s*(-?\d{1,15}|"[\w .:-]*")`;
const FLAT_MEMBER = String.raw`"\w+"\s*:\s*"[^"\\]*"`;
const LEADING_ID = new RegExp(String.raw`^\s*\{\s*(?:${FLAT_MEMBER}\s*,\s*)*${ID}\s*,`);
const TRAILING_ID = new RegExp(String.raw`,\s*${ID}\s*(?:,\s*${FLAT_MEMBER}\s*)*\}\s*$`);

/** Clients write a request's id before or after its parameters; with it, they stop waiting. */
function idIn({ head, tail }: LongLine): unknown {
  const id = (LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail))?.[1];
  return id?.startsWith('"') ? id.slice(1, -1) : id && Number(id);
}

/** `onEnd` is called when the client has gone. */
export function openStdio(
  service: Service,
  { principal, maxRequestBytes }: Settings,
  log: Log,
  onEnd: () => void,
): Endpoint {
  const queue = openWriteQueue("stdout", onEnd);
  const write = (message: object): void => queue.write(`${JSON.stringify(message)}\n`);
  const transport: Transport = {
    start: () => Promise.resolve(void read().catch(() => {}).then(onEnd)),
    send: (message) => Promise.resolve(write(message)),
    close: () => Promise.resolve(transport.onclose?.()),
  };

  function reject(id: unknown, code: number, message: string): undefined {
    log.warn("bad_request", { message });
    const known = typeof id === "string" || typeof id === "number";
    write({ jsonrpc: "2.0", ...known && { id }, error: { code, message } });
  }

  function parse(line: string | LongLine): JSONRPCMessage | undefined {
    if (typeof line !== "string") {
      const message = `the request is larger than this server's limit of ${maxRequestBytes} bytes`;
      return reject(idIn(line), INVALID_REQUEST, message);
    }
    let value: { id?: unknown; method?: unknown } | null | undefined;
    try {
      return line.trim() === "" ? undefined : parseJSONRPCMessage(value = JSON.parse(line));
    } catch {
      if (value === undefined) return reject(undefined, PARSE_ERROR, "the line is not JSON");
      if (Array.isArray(value)) {
        return reject(undefined, INVALID_REQUEST, "batches are not taken; send one message a line");
      }
      const id = value?.method === undefined ? undefined : value.id;
      return reject(id, INVALID_REQUEST, "not a JSON-RPC 2.0 message");
    }
  }

  async function read(): Promise<void> {
    const lines = new Lines({ bytes: maxRequestBytes, onLong: (ends) => ends });
    for await (const chunk of platform.readStdin()) {
      for (const message of lines.add(chunk).map(parse)) {
        if (message) transport.onmessage?.(message);
      }
      if (queue.backlog() > MOST_BACKLOG) await queue.flushed();
    }
  }

  let server: Server | undefined;
  const connection = serveStdio(({ era }) => server = createServer(service, principal, era), {
    transport,
    onerror: ({ message }) => log.warn("bad_request", { message }),
  });
  return {
    announce: () => void server?.sendToolListChanged().catch(() => {}),
    close: () => connection.close().then(queue.flushed),
  };
}
