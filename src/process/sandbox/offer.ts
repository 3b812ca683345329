/** What this host can give a tool, found by trying. No packet is sent. */
import type { Way } from "../../core/confinement_report.ts";
import { messageOf } from "../../core/errors.ts";
import { startHelper } from "../../egress/helper.ts";
import { NOWHERE } from "../../egress/reach.ts";
import { platform } from "../../platform/mod.ts";
import { join } from "../../platform/path.ts";
import { closingAbstractSockets } from "./abstract_sockets.ts";
import { workingBubblewrap } from "./bubblewrap.ts";
import { hold } from "./confine.ts";

/** The best way to hold a tool to its targets, and why it is no better. Refuses if there is none. */
export async function bestWay(): Promise<{ way: Way; shortfall: string | undefined }> {
  await workingBubblewrap();
  const dir = join(platform.tempDir(), `toolclad-relay-${platform.randomHex(16)}`);
  const { way, shortfall, close } = await hold(NOWHERE, dir);
  await close();
  return { way, shortfall };
}

export function relayNote(shortfall: string | undefined): string {
  return "on this machine, a sandboxed tool that uses the network goes through the relay, " +
    `so it can reach only single hosts on known TCP ports; ${shortfall}`;
}

/** Whether a tool with the host's whole network is kept from the host's abstract sockets. */
export async function closesAbstractSockets(): Promise<boolean> {
  const prefix = closingAbstractSockets();
  if (prefix.length === 0) return false;
  return await (await startHelper("perl", prefix)).finish().catch(() => "") === "closed";
}

export interface Offer {
  readonly sandbox: boolean;
  readonly targets: boolean;
  /** What is off or limited, and why. */
  readonly notes: readonly string[];
}

/** Which of `sandbox = "required"` and `network = "targets"` a new project can have. */
export async function confinementOffer(): Promise<Offer> {
  let sandbox = false;
  try {
    await workingBubblewrap();
    sandbox = true;
    const { way, shortfall } = await bestWay();
    return { sandbox, targets: true, notes: way === "relay" ? [relayNote(shortfall)] : [] };
  } catch (thrown) {
    const off = sandbox ? 'network = "targets" is' : 'The sandbox and network = "targets" are';
    return { sandbox, targets: false, notes: [`${off} off: ${messageOf(thrown)}`] };
  }
}
