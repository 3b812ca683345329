import type { HttpAddress } from "../platform/http_server.ts";
import type { Style } from "../project/config/replies.ts";
import type { Caller } from "./auth/caller.ts";
import type { Callers } from "./auth/tokens.ts";

/** The numeric settings of a server, with their defaults. */
export const DEFAULT_LIMITS = {
  maxResultBytes: 48 * 1024,
  maxRequestBytes: 4 * 1024 * 1024,
  maxConcurrent: 32,
  maxQueue: 256,
  jobAfterSeconds: 45,
};

export const LEAST_LIMITS: typeof DEFAULT_LIMITS = {
  maxResultBytes: 2048,
  maxRequestBytes: 1024,
  maxConcurrent: 1,
  maxQueue: 0,
  jobAfterSeconds: 0.001,
};

export interface HttpSettings extends HttpAddress {
  /** Names that `Host` and `Origin` may have, besides loopback's and the bound address. */
  readonly allowedHosts: readonly string[];
  /** The tokens at the start, and the file that has later ones. */
  readonly callers: Callers;
  readonly tokenFile: string | undefined;
  /** With `--no-auth`, who every request is taken to be from. */
  readonly anyone: Caller | undefined;
}

/** What the operator decided about a server. */
export interface Settings extends Readonly<typeof DEFAULT_LIMITS>, Style {
  readonly only: readonly string[];
  readonly except: readonly string[];
  readonly approvals: "elicit" | "queue";
  readonly watch: boolean;
  /** How long calls may go on after a signal. */
  readonly drainSeconds: number;
  /** Whether a callback tool has a handler, as only a program that imports toolclad can give. */
  readonly hasHandler?: ((tool: string) => boolean) | undefined;
  readonly onStdio?: boolean | undefined;
  /** The caller on stdio. */
  readonly principal: string;
  /** Absent for stdio. */
  readonly http: HttpSettings | undefined;
}
