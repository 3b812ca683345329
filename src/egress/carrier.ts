import type { Way } from "../core/confinement_report.ts";
import type { NameServer } from "./name_server.ts";
import type { Find, Namespace } from "./namespace.ts";
import type { Endpoint } from "./reach.ts";

/** A namespace's connection to the host's network. */
export interface Link {
  readonly namespace: Namespace;
  /** Whether nftables records what it stops. */
  readonly records: boolean;
  allow(endpoints: readonly Endpoint[]): Promise<void>;
  /** For a link on which every port seems open: the destinations that were not, since last asked. */
  unreachable?(): Promise<string[]>;
}

export interface LinkOptions {
  readonly endpoints: readonly Endpoint[];
  readonly nameServer: NameServer;
  /** A folder that may be made, out of every tool's sight. */
  readonly dir: string;
  find: Find;
  /** Opens the namespace, so that it is closed with the network, or if a later step fails. */
  open(first?: string, quickly?: boolean): Promise<Namespace>;
  /** Has `undo` called at the same time. */
  defer(undo: () => unknown): void;
}

/** One way to carry a held program's traffic. */
export interface Carrier {
  readonly way: Way;
  /** What this host lacks for it, with the cure. */
  lacks(find: Find): string | undefined;
  /** Why it cannot carry this. */
  refuses(endpoint: Endpoint, find: Find): string | undefined;
  connect(options: LinkOptions): Promise<Link>;
}
