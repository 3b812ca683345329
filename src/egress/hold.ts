/** A network that reaches the given destinations and nothing else, by the best way the host has. */
import type { Way } from "../core/confinement_report.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { touches } from "./address.ts";
import type { Carrier, Link } from "./carrier.ts";
import { NameServer } from "./name_server.ts";
import { type Find, type Namespace, openNamespace } from "./namespace.ts";
import {
  destinationText,
  type Endpoint,
  endpointsOf,
  type HeldReport,
  mergeReach,
  type Reach,
} from "./reach.ts";
import { RELAY } from "./relay.ts";
import { blockedIn, FORGET_BLOCKED, LIST_BLOCKED } from "./rules.ts";
import { SLIRP } from "./slirp.ts";

/** Best first. */
const CARRIERS = [SLIRP, RELAY];

/** Addresses that mean no one host: inside, they would quietly mean something else. */
const NO_HOST = ["0.0.0.0/32", "::/128", "224.0.0.0/4", "255.255.255.255/32", "ff00::/8"];

export interface HeldNetwork {
  readonly way: Way;
  /** Why no better way was taken, with the cure. */
  readonly shortfall: string | undefined;
  /** What to put before an argv to run it in this network, as root of its user namespace. */
  readonly enter: readonly string[];
  /** Allows more from now on. Refuses what this way cannot carry. */
  allow(reach: Reach): Promise<void>;
  /** It can still be asked once the network is closed. Never rejects. */
  report(): Promise<HeldReport>;
  /** Settles once no helper is left. Never rejects. */
  close(): Promise<void>;
}

function refusal(reasons: readonly (string | undefined)[]): ToolCladError {
  const why = reasons.filter(Boolean).join("; ");
  return new ToolCladError("guard_unavailable", `cannot hold the tool to its targets: ${why}`);
}

function objection(carrier: Carrier, endpoints: Endpoint[], find: Find): string | undefined {
  for (const endpoint of endpoints) {
    const why = carrier.refuses(endpoint, find);
    if (why) return `for ${destinationText(endpoint)}, ${why}`;
  }
  return undefined;
}

function checkedEndpoints(reach: Reach): Endpoint[] {
  const endpoints = endpointsOf(reach);
  const odd = endpoints.find(({ range }) => NO_HOST.some((cidr) => touches(range, cidr)));
  if (!odd) return endpoints;
  throw refusal([`${odd.host} takes in an unspecified, broadcast or multicast address`]);
}

function manage(
  carrier: Carrier,
  link: Link,
  close: Namespace["close"],
  nameServer: NameServer,
  shortfall: string | undefined,
): HeldNetwork {
  const { namespace } = link;
  let packetsSeen = 0;
  const blocked = new Set<string>();
  let isOpen = true;
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(step: () => Promise<T>): Promise<T> => {
    const result = last.then(step);
    last = result.catch(() => {});
    return result;
  };
  const unreachable: string[] = [];
  const collectDials = async (): Promise<void> => {
    if (!isOpen || !link.unreachable) return;
    unreachable.push(
      ...await link.unreachable().catch((thrown) => [`(not known: ${messageOf(thrown)})`]),
    );
  };
  const collect = async (forget: boolean): Promise<void> => {
    if (!isOpen || !link.records) return;
    try {
      // Asking nft is slow. If nothing has been answered on loopback, nothing was stopped.
      const packets = namespace.loopbackPackets();
      if (packets === packetsSeen) return;
      packetsSeen = packets;
      const found = blockedIn(await namespace.run("nft", LIST_BLOCKED));
      for (const entry of found) blocked.add(entry);
      if (forget && found.length > 0) await namespace.run("nft", ["--file", "-"], FORGET_BLOCKED);
    } catch (thrown) {
      blocked.add(`(not known: ${messageOf(thrown)})`);
    }
  };
  return {
    way: carrier.way,
    shortfall,
    enter: namespace.enter,
    allow: (reach) =>
      inTurn(async () => {
        const merged = mergeReach(nameServer.reach, reach);
        const key = (endpoint: Endpoint): string =>
          `${destinationText(endpoint)} ${endpoint.range.first}`;
        const known = new Set(endpointsOf(nameServer.reach).map(key));
        const added = checkedEndpoints(merged).filter((endpoint) => !known.has(key(endpoint)));
        const why = objection(carrier, added, namespace.find);
        if (why) throw refusal([why, shortfall]);
        nameServer.reach = { ...nameServer.reach, sensitive: merged.sensitive };
        if (added.length > 0 && isOpen) {
          await link.allow(added).catch((thrown) => Promise.reject(refusal([messageOf(thrown)])));
        }
        nameServer.reach = merged;
      }),
    report: () =>
      inTurn(async () => {
        await Promise.all([collect(true), collectDials()]);
        const addresses = [...blocked].sort(new Intl.Collator("en", { numeric: true }).compare);
        blocked.clear();
        const names = nameServer.takeRefused();
        return {
          way: carrier.way,
          reach: nameServer.reach,
          blocked: [...names, ...addresses],
          unreachable: unreachable.splice(0),
        };
      }),
    close: () =>
      inTurn(async () => {
        await collectDials();
        await close(collect(false));
        isOpen = false;
      }),
  };
}

function obstacle(carrier: Carrier, endpoints: Endpoint[], find: Find): string | undefined {
  if (!find("nsenter")) throw refusal(["nsenter is missing; install util-linux"]);
  return carrier.lacks(find) ?? objection(carrier, endpoints, find);
}

/** Refuses as {@link holdNetwork} would, as far as can be told without starting anything. */
export function requireHoldable(reach: Reach, find: Find): void {
  const reasons = CARRIERS.map((carrier) => obstacle(carrier, checkedEndpoints(reach), find));
  if (reasons.every(Boolean)) throw refusal(reasons.reverse());
}

/** Refuses if no way can hold all of `reach`. `dir` is a folder that the relay may make. */
export async function holdNetwork(reach: Reach, find: Find, dir: string): Promise<HeldNetwork> {
  const endpoints = checkedEndpoints(reach);
  const reasons: string[] = [];
  for (const carrier of CARRIERS) {
    const why = obstacle(carrier, endpoints, find);
    if (why) {
      reasons.push(why);
      continue;
    }
    const nameServer = new NameServer(reach);
    const undoing: (() => unknown)[] = [];
    let namespace: Namespace | undefined;
    const close: Namespace["close"] = async (lastWork) => {
      const undone = undoing.splice(0).map(async (undo) => await undo());
      await Promise.allSettled([...undone, namespace?.close(lastWork)]);
    };
    try {
      const link = await carrier.connect({
        ...{ endpoints, nameServer, dir, find },
        open: async (first, quickly) => namespace = await openNamespace(find, first, quickly),
        defer: (undo) => void undoing.push(undo),
      });
      return manage(carrier, link, close, nameServer, reasons[0]);
    } catch (thrown) {
      await close();
      reasons.push(messageOf(thrown));
    }
  }
  throw refusal(reasons.reverse());
}
