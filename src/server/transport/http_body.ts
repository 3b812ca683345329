/** Reads the bodies of requests, within a size, a time and a share of memory. */
import { startDeadline, untilAborted } from "../../core/async.ts";
import { concatBytes } from "../../core/encoding.ts";
import { Shares } from "../shares.ts";
import type { httpError } from "./http_error.ts";

const BODY_MS = 30_000;
/** For all the bodies that are still arriving, unless the largest one needs more. */
const ARRIVING_BYTES = 128 * 1024 * 1024;

type Body = { readonly json: unknown } | { readonly refusal: Parameters<typeof httpError> };

/** What is left of the body would be taken for the next request. */
function unread(status: number, message: string): Body {
  return { refusal: [status, message, { connection: "close" }] };
}

export class BodyReader {
  readonly #mostBytes: number;
  readonly #ms: number;
  readonly #memory: Shares;

  constructor(mostBytes: number, ms = BODY_MS) {
    this.#mostBytes = mostBytes;
    this.#ms = ms;
    this.#memory = new Shares(Math.max(ARRIVING_BYTES, 4 * mostBytes));
  }

  async read(request: Request, caller: string): Promise<Body> {
    const tooLarge = (): Body =>
      unread(413, `the request is larger than this server's limit of ${this.#mostBytes} bytes`);
    if (Number(request.headers.get("content-length")) > this.#mostBytes) return tooLarge();
    const deadline = startDeadline(this.#ms);
    const chunks: Uint8Array[] = [];
    let size = 0;
    try {
      const reader = request.body!.getReader();
      for (let next; !(next = await untilAborted(reader.read(), deadline.signal)).done;) {
        const { length } = next.value;
        if (size + length > this.#mostBytes) return tooLarge();
        if (!this.#memory.take(caller, length)) {
          return unread(429, "you are sending too much at once: send fewer requests at a time");
        }
        size += length;
        // A copy, since a chunk of one byte may keep a large buffer alive.
        chunks.push(new Uint8Array(next.value));
      }
      return { json: JSON.parse(new TextDecoder().decode(concatBytes(chunks))) };
    } catch {
      if (!deadline.expired()) return { refusal: [400, "the body is not JSON"] };
      return unread(408, `the request's body did not arrive within ${this.#ms / 1000} s`);
    } finally {
      deadline.dispose();
      this.#memory.give(caller, size);
    }
  }
}
