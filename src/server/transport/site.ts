/** What a route of the HTTP server is given. */
import type { OpenToolbox } from "../../toolbox/toolbox.ts";
import type { Caller } from "../auth/caller.ts";
import type { Logins } from "../auth/logins.ts";
import type { Log } from "../log.ts";
import type { Service } from "../service.ts";

/** The server, as a route sees it. */
export interface Site {
  readonly service: Service;
  readonly toolbox: OpenToolbox;
  readonly logins: Logins;
  readonly log: Log;
}

/** One request. Its `Host` and `Origin` have been checked. */
export interface Visit {
  readonly path: string;
  /** The server's own URL, with no final slash: `[serve] url`, or else what the client used. */
  readonly base: string;
  readonly peer: string;
  /** The caller behind a token, by default the request's bearer, or else the refusal to send. */
  signIn(token?: string): Promise<Caller | Response>;
}

export type Route = (request: Request, visit: Visit) => Response | Promise<Response>;
