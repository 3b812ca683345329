/** Why toolclad refused. The codes are stable; the messages are for people and may improve. */
export type ErrorCode =
  | "invalid_manifest"
  | "invalid_config"
  | "invalid_arguments"
  | "out_of_scope"
  | "approval_required"
  | "policy_denied"
  | "signature_invalid"
  | "missing_secret"
  | "unbound_root"
  | "program_not_found"
  | "guard_unavailable"
  | "host_unavailable"
  | "evidence_unavailable"
  | "permission_missing"
  | "not_executable"
  | "unknown_tool"
  | "not_found"
  | "busy"
  | "cancelled"
  | "io_error"
  | "internal"
  | "usage";

/** The faults that code tells apart, so that it need not read a message. */
export type ProblemKind = "unknown_key" | "invalid_default" | "unguarded_target" | "custom_target";

/** One fault in a file or in a call's arguments. */
export interface Problem {
  /** The rule that was broken. */
  readonly message: string;
  /** How to fix it, or what would be accepted. */
  readonly help?: string | undefined;
  /** The argument's name, or the dotted key in a file. */
  readonly key?: string | undefined;
  readonly file?: string | undefined;
  /** Counted from 1. */
  readonly line?: number | undefined;
  /** The text of that line. */
  readonly excerpt?: string | undefined;
  /** Set for the few faults that `migrate` acts on. */
  readonly kind?: ProblemKind;
}

/** A refusal: nothing ran. A tool that ran and failed gives an envelope instead. */
export class ToolCladError extends Error {
  override name = "ToolCladError";
  readonly code: ErrorCode;
  /** Every fault that was found, where there can be several. */
  readonly problems: readonly Problem[];

  constructor(code: ErrorCode, message: string, problems: readonly Problem[] = []) {
    super(message);
    this.code = code;
    this.problems = problems;
  }
}

/** The refusal of a gate or a Cedar policy. */
export class PolicyGateError extends ToolCladError {
  override name = "PolicyGateError";
  readonly reason: string;

  constructor(reason: string, code: "approval_required" | "policy_denied" = "policy_denied") {
    super(code, `policy gate denied: ${reason}`);
    this.reason = reason;
  }
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
