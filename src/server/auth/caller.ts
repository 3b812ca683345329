/** Who is calling. */
export interface Caller {
  /** What policies and the ledger call it. */
  readonly name: string;
  /** As its identity provider gave them. `groupsOf` adds those of `[serve.groups]`. */
  readonly groups?: readonly string[] | undefined;
  /** Fires when the token that it showed is withdrawn. */
  readonly withdrawn?: AbortSignal | undefined;
  /** Of that token, if it is one of the token file's. */
  readonly tokenDigest?: string | undefined;
}

/** Why a token was not taken. None of it may quote the token. */
export interface Rejection {
  readonly status: 401 | 403 | 503;
  readonly reason: string;
}
