import type { ProblemKind } from "../errors.ts";

/** A key's place in a TOML document, such as `["args", "target", "type"]`. */
export type KeyPath = readonly string[];

/** Notes a fault at a key and carries on, so that a file's faults are all shown together. */
export type Report = (path: KeyPath, message: string, help?: string, kind?: ProblemKind) => void;

/** Where a document's text came from. */
export interface Source {
  /** Absolute; absent for a document that was given as a string or an object. */
  readonly file?: string | undefined;
  readonly text: string;
  /** The file as it was read, before decoding. */
  readonly bytes?: Uint8Array | undefined;
}
