/** What a confined program may see and reach, and how that is reported. Nothing here does I/O. */
import type { Table } from "../../core/data.ts";
import {
  destinationText,
  type HeldReport,
  MAX_BLOCKED,
  type Reach,
  type Way,
} from "../../egress/reach.ts";

/** Every path is absolute and real. */
export interface Confinement {
  readonly network: boolean;
  /** Holds the network, if there is any, to these destinations. */
  readonly reach?: Reach | undefined;
  /** Roots, read-only and writable. */
  readonly read: readonly string[];
  readonly write: readonly string[];
  /** More read-only paths: the operator's, and an executor script. */
  readonly system: readonly string[];
  /** Files and folders to keep out of sight even inside a root. They need not exist. */
  readonly hide: readonly string[];
  /** Set for a browser, which makes user namespaces to confine its pages further. */
  readonly nestsSandbox?: boolean | undefined;
}

/** The operating-system confinement that applied to a call. */
export type ConfinementReport =
  | {
    readonly sandbox: "none";
    /** The sandbox is required, and the operator has exempted this tool. */
    readonly exempt?: true;
  }
  | {
    readonly sandbox: "bubblewrap";
    readonly network: boolean | "targets";
    readonly read: readonly string[];
    readonly write: readonly string[];
    /** With `targets`: every destination that it may connect to. */
    readonly allowed?: readonly string[];
    /** The addresses that each name among those was checked as. */
    readonly names?: Table<readonly string[]>;
    /** Names that it may ask the system's resolver about. */
    readonly lookups?: readonly string[];
    /** What carried the traffic, once it has run. */
    readonly held_by?: Way;
    /** The names and the destinations that it tried and was denied, once it has run. */
    readonly blocked?: readonly string[];
  };

/** The part of a launch that says how it is confined. */
export interface Guards {
  readonly confinement?: Confinement | undefined;
  /** Set if the operator has exempted it from a sandbox that is required. */
  readonly exempt?: boolean | undefined;
  /** The folder that the operator has granted it as a lasting HOME. */
  readonly home?: string | undefined;
}

export function reportConfinement(
  guards: Guards | undefined,
  held?: HeldReport,
): ConfinementReport {
  const confinement = guards?.confinement;
  if (!confinement) return { sandbox: "none", ...guards?.exempt && { exempt: true } };
  const { network, read, write } = confinement;
  const reach = network ? held?.reach ?? confinement.reach : undefined;
  if (!reach) return { sandbox: "bubblewrap", network, read, write };
  return {
    sandbox: "bubblewrap",
    network: "targets",
    read,
    write,
    allowed: reach.destinations.map(destinationText),
    ...Object.keys(reach.names).length > 0 && { names: reach.names },
    ...reach.lookups.length > 0 && { lookups: reach.lookups },
    ...held && { held_by: held.way, blocked: held.blocked.slice(0, MAX_BLOCKED) },
  };
}

/** Why a result may be incomplete: the tool took what was stopped for a host that is down. */
export function blockedWarnings(held: HeldReport | undefined): string[] {
  if (!held?.blocked.length) return [];
  const { blocked } = held;
  const more = blocked.length > MAX_BLOCKED
    ? ` and more (confinement.blocked lists ${MAX_BLOCKED})`
    : blocked.length > 3
    ? ` and ${blocked.length - 3} more`
    : "";
  return [
    `The sandbox stopped the tool from reaching ${blocked.slice(0, 3).join(", ")}${more}. ` +
    "What the result says of them is the sandbox's doing.",
  ];
}

/** What the network part of a report means, for a person. */
export function networkInWords(report: ConfinementReport & { sandbox: "bubblewrap" }): string {
  const { network, allowed = [], names = {}, lookups = [] } = report;
  if (network !== "targets") return network ? "the whole network" : "no network";
  const addresses = Object.entries(names).map(([name, all]) => `${name} is ${all.join(", ")}`);
  return [
    allowed.length > 0 ? `reaches only ${allowed.join(", ")}` : "reaches no host",
    ...addresses.length > 0 ? [` (${addresses.join("; ")})`] : [],
    ...lookups.length > 0 ? [`, and may look up ${lookups.join(", ")}`] : [],
  ].join("");
}
