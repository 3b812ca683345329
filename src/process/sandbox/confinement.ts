/** What a confined program may see and reach, and how that is reported. Nothing here does I/O. */
import type { ConfinementReport } from "../../core/confinement_report.ts";
import { itemsOf } from "../../core/data.ts";
import { destinationText, type HeldReport, MAX_BLOCKED, type Reach } from "../../egress/reach.ts";
import { REDACTED } from "../../output/redact/redactor.ts";

export type { ConfinementReport, HeldReport };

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

type Confined = Extract<ConfinementReport, { sandbox: "bubblewrap" }>;

/** What the operator and the manifest put around a program. */
export interface LaunchGuards {
  readonly confinement?: Confinement | undefined;
  /** Set if the operator has exempted it from a sandbox that is required. */
  readonly exempt?: boolean | undefined;
  /** The folder that the operator has granted it as a lasting HOME. */
  readonly home?: string | undefined;
}

function shownReach(
  reach: Reach,
  held?: HeldReport,
): Pick<Confined, "allowed" | "names" | "lookups"> {
  if (reach.proxied) return { allowed: ["its filtering proxy"] };
  const shown = (host: string): string => reach.sensitive?.includes(host) ? REDACTED : host;
  const carried = held?.way === "relay" && { protocol: "tcp" as const };
  const names = Object.entries(reach.names).filter(([name]) => shown(name) === name);
  return {
    allowed: reach.destinations.map((to) =>
      destinationText({ ...to, ...carried, host: shown(to.host) })
    ),
    ...names.length > 0 && { names: Object.fromEntries(names) },
    ...reach.lookups.length > 0 && { lookups: reach.lookups.map(shown) },
  };
}

export function reportConfinement(
  guards: LaunchGuards | undefined,
  held?: HeldReport,
): ConfinementReport {
  const confinement = guards?.confinement;
  if (!confinement) return { sandbox: "none", ...guards?.exempt && { exempt: true } };
  const { network, read, write } = confinement;
  const reach = network ? held?.reach ?? confinement.reach : undefined;
  if (!reach) return { sandbox: "bubblewrap", network, read, write };
  return {
    ...{ sandbox: "bubblewrap", network: "targets", read, write },
    ...shownReach(reach, held),
    ...held && { held_by: held.way, blocked: held.blocked.slice(0, MAX_BLOCKED) },
    ...held?.unreachable?.length ? { unreachable: held.unreachable } : undefined,
  };
}

/** Why a result may be wrong: the tool could not tell the sandbox from the network. */
export function blockedWarnings(held: HeldReport | undefined): string[] {
  const seemingly = held?.unreachable?.length
    ? `Nothing accepted a connection at ${held.unreachable.join(", ")}. The sandbox's relay did, ` +
      "so ignore any sign in the result that the port is open or that the server hung up."
    : undefined;
  return [...itemsOf(seemingly), ...stoppedWarning(held)];
}

function stoppedWarning(held: HeldReport | undefined): string[] {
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

function networkInWords({ network, allowed = [], names = {}, lookups = [] }: Confined): string {
  if (network !== "targets") return `${network ? "with" : "no"} network`;
  const notes = [
    ...Object.entries(names).map(([name, addresses]) => `${name} is ${addresses.join(" and ")}`),
    ...lookups.map((name) => `it may look up ${name}`),
  ];
  const where = allowed.length > 0 ? `only ${allowed.join(" and ")}` : "no host";
  return `reaches ${where}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

/** The report in words, for an approver. */
export function describeConfinement(report: ConfinementReport): string {
  if (report.sandbox === "none") return report.exempt ? "none: the operator exempts it" : "none";
  return `${report.sandbox}, ${networkInWords(report)}, ` +
    `reads ${JSON.stringify(report.read)}, writes ${JSON.stringify(report.write)}`;
}
