import type { ArgValues } from "../core/args/spec.ts";
import type { Status } from "../core/envelope.ts";
import type { ErrorCode } from "../core/errors.ts";
import type { ConfinementReport } from "../process/sandbox/confinement.ts";

/** A call on hosts is a parent, which lists them, and one ordinary call for each. */
export interface HostFacts {
  readonly hosts?: readonly string[] | undefined;
  readonly host?: string | undefined;
  /** The `scan_id` of the parent. */
  readonly parent?: string | undefined;
  readonly sudo?: true | undefined;
}

interface CallFacts extends HostFacts {
  readonly scan_id: string;
  readonly principal: string;
  readonly tool: string;
  /** `sha256:` and the digest of the manifest's text. Absent for a tool that does not exist. */
  readonly manifest_hash?: string | undefined;
}

/** Written before the tool starts. */
export interface IntentEntry extends CallFacts {
  readonly kind: "intent";
  /** Validated and redacted. */
  readonly args: ArgValues;
  readonly command: string;
  /** The hashes of arguments that are too large for `args`, and the file that has them. */
  readonly large_args?: Readonly<Record<string, string>> | undefined;
  readonly args_path?: string | undefined;
  readonly args_hash?: string | undefined;
  readonly decision: "allow";
  readonly approver?: string | undefined;
  readonly policies?: readonly string[] | undefined;
  readonly confinement: ConfinementReport;
}

/** Written when the call has ended, before its envelope is returned. */
export interface ResultEntry extends HostFacts {
  readonly kind: "result";
  readonly scan_id: string;
  readonly tool: string;
  readonly status: Status;
  readonly exit_code?: number | undefined;
  readonly http_status?: number | undefined;
  readonly duration_ms: number;
  readonly output_hash: string;
  /** The stored output, relative to the evidence root. Absent with `capture = false`. */
  readonly output_path?: string | undefined;
  /** Like the two above, and absent if the tool wrote nothing to stderr. */
  readonly stderr_hash?: string | undefined;
  readonly stderr_path?: string | undefined;
  /** Who cancelled it, if that was not its caller. */
  readonly cancelled_by?: string | undefined;
  /** Destinations that the tool tried to reach, and was not allowed to. */
  readonly blocked?: readonly string[] | undefined;
}

/** A call that did not run. It follows an intent if the backend itself refused. */
export interface RefusalEntry extends CallFacts {
  readonly kind: "refusal";
  /** As given, redacted and cut to a bounded size. */
  readonly args: Readonly<Record<string, unknown>>;
  readonly decision: "deny";
  readonly code: ErrorCode;
  readonly message: string;
}

/** What the runtime asks the ledger to record. */
export type CallEntry = IntentEntry | ResultEntry | RefusalEntry;
