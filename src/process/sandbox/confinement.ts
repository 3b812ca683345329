/** What a confined program may see. Every path is absolute and real. */
export interface Confinement {
  readonly network: boolean;
  /** Roots, read-only and writable. */
  readonly read: readonly string[];
  readonly write: readonly string[];
  /** More read-only paths: the operator's, and an executor script. */
  readonly system: readonly string[];
  /** Files and folders to keep out of sight even inside a root. They need not exist. */
  readonly hide: readonly string[];
}

/** The operating-system confinement that applied to a call. */
export type ConfinementReport =
  | { readonly sandbox: "none" }
  | {
    readonly sandbox: "bubblewrap";
    readonly network: boolean;
    readonly read: readonly string[];
    readonly write: readonly string[];
  };

export function reportConfinement(confinement: Confinement | undefined): ConfinementReport {
  if (!confinement) return { sandbox: "none" };
  const { network, read, write } = confinement;
  return { sandbox: "bubblewrap", network, read, write };
}
