import { ToolCladError } from "../core/errors.ts";

/** A flag. With `value` (the word that help shows for it) it takes one; otherwise it is a switch. */
export interface Flag {
  readonly help: string;
  readonly value?: string;
  readonly multiple?: boolean;
}

/** A subcommand's parsed command line. */
export interface Input {
  readonly positionals: readonly string[];
  /** What followed a bare `--`. */
  readonly rest: readonly string[];
  /** `--json`, which every subcommand takes. */
  readonly json: boolean;
  has(flag: string): boolean;
  text(flag: string): string | undefined;
  /** Every value of a repeated flag. */
  all(flag: string): string[];
  /** Fires on SIGINT, SIGTERM or SIGHUP. Once `run` returns, the exit code is 128 + the signal. */
  readonly signal: AbortSignal;
}

/** A subcommand: the default export of one file in this folder. */
export interface Command {
  /** Each line follows `toolclad `. */
  readonly usage: readonly string[];
  readonly description: string;
  readonly flags: Readonly<Record<string, Flag>>;
  /** Whole command lines. */
  readonly examples: readonly string[];
  /** Returns the exit code. A thrown `ToolCladError` is printed: exit 2 for `usage`, else 1. */
  run(input: Input): number | Promise<number>;
}

/** The exit codes, other than those that follow a signal. */
export const EXIT = { ok: 0, refused: 1, usage: 2, toolFailed: 3 } as const;

/** An error in how the command line was written. */
export function usageError(message: string): ToolCladError {
  return new ToolCladError("usage", message);
}
