import type { Table } from "../core/data.ts";
import type { ToolCladError } from "../core/errors.ts";
import type { Resolver } from "../core/net/destination.ts";
import type { CompileOptions } from "../manifest/compile.ts";

/** What the operator grants or demands, beyond `toolclad.toml`. */
export interface OperatorOptions {
  /** Binds root names to folders. */
  readonly roots?: Table<string> | undefined;
  /** A folder of Cedar policies, in place of the project's `policies/`. */
  readonly policies?: string | undefined;
  /** Confines every tool, not only those with `[tool.sandbox]`. */
  readonly sandbox?: boolean | undefined;
  /** Records every call in the ledger. */
  readonly ledger?: boolean | undefined;
  /** Replaces the system's resolver in host checks. */
  readonly resolver?: Resolver | undefined;
}

/** How manifests are loaded. */
export interface LoadOptions extends CompileOptions {
  /** Refuses a manifest without a valid signature, whatever `toolclad.toml` says. */
  readonly requireSignatures?: boolean | undefined;
}

/** A file that did not load. */
export interface LoadFailure {
  readonly file: string;
  readonly error: ToolCladError;
}
