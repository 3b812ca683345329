import type { HttpAddress } from "../platform/http_server.ts";

/** The numeric settings of a server, with their defaults. */
export const DEFAULT_LIMITS = {
  maxResultBytes: 48 * 1024,
  maxRequestBytes: 4 * 1024 * 1024,
  maxConcurrent: 32,
  maxQueue: 256,
  jobAfterSeconds: 45,
};

export interface HttpSettings extends HttpAddress {
  /** Names that `Host` and `Origin` may have, besides loopback's and the bound address. */
  readonly allowedHosts: readonly string[];
  /** The caller behind an `Authorization` header, if it names one. */
  authenticate(header: string | null): string | undefined;
}

/** What the operator decided about a server. */
export interface Settings extends Readonly<typeof DEFAULT_LIMITS> {
  readonly only: readonly string[];
  readonly except: readonly string[];
  readonly approvals: "elicit" | "queue";
  readonly watch: boolean;
  /** The caller on stdio. */
  readonly principal: string;
  /** Absent for stdio. */
  readonly http: HttpSettings | undefined;
}
