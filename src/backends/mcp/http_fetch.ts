/** The `fetch` that the client is given: the platform's, with bounds on what a server sends. */
import { utf8 } from "../../core/encoding.ts";
import { platform } from "../../platform/mod.ts";
import { Capture } from "../../process/capture.ts";
import { readBody } from "../read_body.ts";
import { withBareIntegers, withExactValues } from "./exact_json.ts";
import { MAX_MESSAGE_BYTES, messageLines, TOO_LARGE } from "./messages.ts";

const MAX_ERROR_BYTES = 64 * 1024;

/** An answer other than 2xx. */
export class HttpStatusError extends Error {
  readonly body = new Capture(MAX_ERROR_BYTES);
  /** The server no longer knows our session, and so did nothing with the message. */
  readonly sessionForgotten: boolean;

  constructor(status: number, hadSession: boolean) {
    const note = status < 400 ? ", and redirects are not followed" : "";
    super(`the server answered HTTP ${status}${note}`);
    this.sessionForgotten = status === 404 && hadSession;
  }
}

/** Bounds each message, and keeps its large integers exact, before the client parses it. */
function guardBody(isEventStream: boolean): TransformStream<Uint8Array, Uint8Array> {
  const lines = messageLines();
  let size = 0;
  let message: string[] = [];
  const take = (): string => {
    const json = withExactValues(message.join("\n"));
    [message, size] = [[], 0];
    return json;
  };
  return new TransformStream({
    transform(chunk, out) {
      size += chunk.length;
      if (size > MAX_MESSAGE_BYTES) throw new Error(TOO_LARGE);
      for (const line of lines.add(chunk).map((line) => line.replace(/\r$/, ""))) {
        if (!isEventStream) message.push(line);
        // An event's message may be spread over several lines.
        else if (line.startsWith("data:")) message.push(line.slice("data:".length));
        else if (line !== "") out.enqueue(utf8(`${line}\n`));
        else out.enqueue(utf8(`data:${take().replaceAll("\n", "\ndata:")}\n\n`));
      }
    },
    flush(out) {
      message.push(lines.rest());
      if (!isEventStream) out.enqueue(utf8(take()));
    },
  });
}

export async function guardedFetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const sent = new Headers(init.headers);
  const response = await platform.fetch(String(url), {
    method: init.method ?? "GET",
    headers: Object.fromEntries(sent),
    body: typeof init.body === "string" ? withBareIntegers(init.body) : undefined,
    signal: init.signal ?? undefined,
  });
  const { status, headers, body } = response;
  // Thrown here, since the client would follow a redirect within the origin, and send again.
  if (!response.ok) {
    const error = new HttpStatusError(status, sent.has("mcp-session-id"));
    // The status is the news, even if the body breaks off.
    await readBody(response, error.body).catch(() => error.body.truncated = true);
    throw error;
  }
  if (!body || status === 204 || status === 205) return response;
  const isEventStream = /^text\/event-stream/i.test(headers.get("content-type") ?? "");
  return new Response(body.pipeThrough(guardBody(isEventStream)), { status, headers });
}
