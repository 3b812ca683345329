/** A caller's name for policies and the ledger, with its groups if it has any. */
export type McpCaller = string | { readonly name: string; readonly groups?: readonly string[] };

/** The options of `createMcpHandler`. All but the first three are as the flags of `toolclad serve`. */
export interface McpHandlerOptions {
  /** Says who sent a request. `undefined` refuses it with 401, and a `Response` is sent as it is. */
  authenticate(
    request: Request,
  ): McpCaller | Response | undefined | Promise<McpCaller | Response | undefined>;
  /** Origins, such as `https://app.example.com`, whose pages may call. By default none may. */
  readonly allowedOrigins?: readonly string[] | undefined;
  /** Receives what `serve` would log. By default errors go to the console. */
  readonly log?:
    | ((entry: { level: string; event: string; [field: string]: unknown }) => void)
    | undefined;
  readonly only?: readonly string[] | undefined;
  readonly except?: readonly string[] | undefined;
  readonly replies?: "full" | "compact" | undefined;
  readonly discover?: "list" | "search" | undefined;
  readonly pin?: readonly string[] | undefined;
  readonly approvals?: "elicit" | "queue" | undefined;
  readonly jobAfterSeconds?: number | undefined;
  readonly maxResultBytes?: number | undefined;
  readonly maxRequestBytes?: number | undefined;
  readonly maxConcurrent?: number | undefined;
  readonly maxQueue?: number | undefined;
}

/** Answers MCP's streamable HTTP, at whatever path it is mounted. */
export interface McpHandler {
  (request: Request): Promise<Response>;
  /** Reloads the toolbox, and tells clients if their tools may have changed. */
  reload(): Promise<void>;
  /** Ends its calls and its clients' streams. The toolbox stays open. */
  close(): Promise<void>;
}
