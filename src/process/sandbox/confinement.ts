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

/** What the operator and the manifest put around a program. */
export interface LaunchGuards {
  readonly confinement?: Confinement | undefined;
}

/** What a sandbox saw while the program ran. */
export interface HeldReport {
  readonly blocked?: readonly string[];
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

export function reportConfinement(
  { confinement }: LaunchGuards = {},
  _held?: HeldReport,
): ConfinementReport {
  if (!confinement) return { sandbox: "none" };
  const { network, read, write } = confinement;
  return { sandbox: "bubblewrap", network, read, write };
}

/** The report in words, for an approver. */
export function describeConfinement(report: ConfinementReport): string {
  if (report.sandbox === "none") return "none";
  return `${report.sandbox}, ${report.network ? "with" : "no"} network, ` +
    `reads ${JSON.stringify(report.read)}, writes ${JSON.stringify(report.write)}`;
}
