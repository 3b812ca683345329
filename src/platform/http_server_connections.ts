/** The bound and the deadlines on a listener's connections, the same on every runtime. */
import { type Deferred, deferred } from "../core/async.ts";

/** The other end of a request. */
export interface HttpClient {
  /** Its address. */
  readonly peer: string;
  /**
   * Says that the caller is known: the connection is then not closed to make room, until the promise
   * says that the response has been sent or abandoned.
   */
  keep(): Promise<void>;
  hangUp(): void;
}

/** Must not reject. When a client leaves, the body of its response is cancelled. */
export type HttpHandler = (request: Request, client: HttpClient) => Promise<Response>;

export interface ConnectionLimits {
  readonly most: number;
  /** For the headers of a connection's first request. */
  readonly headersMs: number;
  /** For those of each later one, and for the client to take each piece of a response. */
  readonly idleMs: number;
}

export interface Connection {
  /** Answers one request. `send` settles once the response has been handed to the system. */
  answer(request: Request, send: (response: Response) => Promise<void>): Promise<void>;
  /** The runtime has seen it close. */
  closed(): void;
}

type Cut = () => void;

/** Deno says that a response has been sent a moment before it has. */
const LINGER_MS = 200;

export class Connections {
  readonly #open = new Set<Cut>();
  /** Those with no request kept, oldest first, by whether they have ever had one. */
  readonly #strangers = new Set<Cut>();
  readonly #idle = new Set<Cut>();
  readonly #limits: ConnectionLimits;
  readonly #handler: HttpHandler;
  readonly #onFull: () => void;
  #drained: (() => void) | undefined;

  constructor(limits: ConnectionLimits, handler: HttpHandler, onFull: () => void) {
    this.#limits = limits;
    this.#handler = handler;
    this.#onFull = onFull;
  }

  /** Takes a new connection in, at the cost of an unused one if there is no room. */
  add(peer: string, destroy: () => void): Connection {
    const { most, headersMs, idleMs } = this.#limits;
    /** What abandons each response that is being sent. */
    const sending = new Set<() => void>();
    let kept = 0;
    const cut: Cut = () => {
      if (!this.#open.delete(cut)) return;
      this.#strangers.delete(cut);
      this.#idle.delete(cut);
      clearTimeout(timer);
      destroy();
      sending.forEach((abandon) => abandon());
      if (this.#open.size === 0) this.#drained?.();
    };
    let timer = setTimeout(cut, headersMs);
    const restartTimer = (): void => {
      clearTimeout(timer);
      if (kept === 0 && this.#open.has(cut)) timer = setTimeout(cut, idleMs);
    };
    const changeKept = (change: number): void => {
      kept += change;
      restartTimer();
      this.#strangers.delete(cut);
      this.#idle.delete(cut);
      if (kept > 0 || !this.#open.has(cut)) return;
      this.#idle.add(cut);
      if (this.#drained) setTimeout(cut, LINGER_MS);
    };

    this.#open.add(cut);
    this.#strangers.add(cut);
    if (this.#open.size > most) this.#makeRoom();

    const answer: Connection["answer"] = async (request, send) => {
      restartTimer();
      let ended: Deferred<void> | undefined;
      const keep = (): Promise<void> => {
        if (!ended) changeKept(1);
        return (ended ??= deferred()).promise;
      };
      const { response, abandon } = watched(
        await this.#handler(request, { peer, keep, hangUp: cut }),
        idleMs,
        cut,
      );
      if (this.#open.has(cut)) {
        await new Promise<void>((resolve) => {
          const finish = (): void => (sending.delete(finish), resolve());
          sending.add(finish);
          send(response).then(finish, cut);
        });
      }
      abandon();
      if (ended) changeKept(-1);
      ended?.resolve();
    };
    return { answer, closed: cut };
  }

  /** Closes the unused connections now, and each of the others when its responses have been sent. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.#drained = resolve;
      for (const cut of this.#strangers) cut();
      for (const cut of this.#idle) setTimeout(cut, LINGER_MS);
      if (this.#open.size === 0) resolve();
    });
  }

  /** The larger group gives way, so that a flood of strangers pushes out only its own. */
  #makeRoom(): void {
    const [oldest] = this.#idle.size > this.#strangers.size ? this.#idle : this.#strangers;
    oldest!();
    this.#onFull();
  }
}

/** The same response, but `onStall` is called if the client leaves a piece of it unread for `ms`. */
function watched(
  original: Response,
  ms: number,
  onStall: () => void,
): { response: Response; abandon(): void } {
  const reader = original.body?.getReader();
  if (!reader) return { response: original, abandon() {} };
  let timer: ReturnType<typeof setTimeout> | undefined;
  let abandoned = false;
  const abandon = (): void => {
    abandoned = true;
    clearTimeout(timer);
    reader.cancel().catch(() => {});
  };
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      clearTimeout(timer);
      const next = await reader.read();
      if (!abandoned) timer = setTimeout(onStall, ms);
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: abandon,
  }, { highWaterMark: 0 });
  return { response: new Response(body, original), abandon };
}
