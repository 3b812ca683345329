/** Where a held program may go, and what came of holding it. Nothing here does I/O. */
import type { Way } from "../core/confinement_report.ts";
import { own, type Table } from "../core/data.ts";
import { bracketed } from "../core/net/host.ts";
import { parseAddress, parseCidr, type Range } from "../core/net/range.ts";

export type Protocol = "tcp" | "udp";

export interface Destination {
  /** An address, a CIDR, or one of the reach's `names`. */
  readonly host: string;
  /** Absent for any port. */
  readonly port?: number | undefined;
  /** Absent for both. */
  readonly protocol?: Protocol | undefined;
}

export interface Reach {
  readonly destinations: readonly Destination[];
  /** The checked addresses of each name, which is in lower case. */
  readonly names: Table<readonly string[]>;
  /** Hosts that the system's resolver may be asked about, and that cannot be connected to. */
  readonly lookups: readonly string[];
  /** Those hosts that are the values of sensitive arguments, and are not to be shown. */
  readonly sensitive?: readonly string[] | undefined;
  /** Set if its one destination is a proxy of toolclad's, which filters by rules of its own. */
  readonly proxied?: boolean | undefined;
}

export interface HeldReport {
  readonly way: Way;
  /** All that is allowed by now: a session's reach grows with its commands. */
  readonly reach: Reach;
  /** What was tried and stopped since the last report. */
  readonly blocked: readonly string[];
  /** Allowed destinations that seemed to take a connection, though only the relay did. */
  readonly unreachable?: readonly string[] | undefined;
}

/** The most entries that `blocked` lists. */
export const MAX_BLOCKED = 100;

export const NOWHERE: Reach = { destinations: [], names: {}, lookups: [] };

/** Only toolclad's filtering proxy, on loopback. A plan does not know the port yet. */
export function proxyOnly(port?: number): Reach {
  const destinations = port ? [{ host: "127.0.0.1", port, protocol: "tcp" as const }] : [];
  return { ...NOWHERE, destinations, proxied: true };
}

/** As a manifest would write it: `db.example.com:5432/tcp`. */
export function destinationText({ host, port, protocol }: Destination): string {
  const place = port === undefined ? host : `${bracketed(host)}:${port}`;
  return protocol ? `${place}/${protocol}` : place;
}

/** Both reaches. A name keeps its earlier addresses, to which a connection may be open. */
export function mergeReach(first: Reach, second: Reach): Reach {
  const all = [...first.destinations, ...second.destinations];
  const names = { ...first.names };
  for (const [name, addresses] of Object.entries(second.names)) {
    names[name] = [...new Set([...addresses, ...own(first.names, name) ?? []])];
  }
  return {
    destinations: [...new Map(all.map((entry) => [destinationText(entry), entry])).values()],
    names,
    lookups: [...new Set([...first.lookups, ...second.lookups])],
    sensitive: [...new Set([...first.sensitive ?? [], ...second.sensitive ?? []])],
    proxied: first.proxied,
  };
}

/** A destination with its host as addresses: one for each address of a name. */
export interface Endpoint extends Destination {
  readonly range: Range;
}

export function endpointsOf({ destinations, names }: Reach): Endpoint[] {
  return destinations.flatMap((destination) =>
    (own(names, destination.host) ?? [destination.host]).map((text) => {
      const range = parseAddress(text) ?? parseCidr(text);
      if (!range) throw new Error(`the destination ${text} has no address`);
      return { ...destination, range };
    })
  );
}
