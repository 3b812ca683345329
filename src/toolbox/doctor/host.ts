/** What the host offers. A lack is a problem only for a tool that asks for the guard. */
import { asRefusal } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import { limitPrefix } from "../../process/limits.ts";
import { workingBubblewrap } from "../../process/sandbox/bubblewrap.ts";
import { bestWay, closesAbstractSockets, relayNote } from "../../process/sandbox/offer.ts";
import type { Check, Findings } from "./findings.ts";

async function offer(
  findings: Findings,
  check: Check,
  describe: () => string | Promise<string>,
): Promise<void> {
  try {
    findings.pass(check, await describe());
  } catch (thrown) {
    const { message } = asRefusal(thrown);
    const reported = findings.all().some((finding) => finding.message === message);
    if (!reported) findings.add(check, "warning", message);
  }
}

async function checkNetwork(findings: Findings): Promise<void> {
  await offer(findings, "network", async () => {
    const { way, shortfall } = await bestWay();
    if (way === "relay") return relayNote(shortfall);
    return "slirp4netns and nftables can hold tools to their targets, for TCP and UDP";
  });
  if (await closesAbstractSockets()) return;
  const message =
    "a tool with the whole network can reach this host's abstract Unix sockets, since " +
    'closing them takes Landlock (Linux 6.12) and perl; set [runtime] network = "targets"';
  findings.add("network", "warning", message);
}

export async function checkHost(findings: Findings): Promise<void> {
  await offer(findings, "sandbox", async () => `${await workingBubblewrap()} can confine tools`);
  if (await workingBubblewrap().catch(() => false)) await checkNetwork(findings);
  await offer(findings, "limits", () => {
    const [prlimit] = limitPrefix({ nofile: 1 });
    return `${prlimit} can apply limits${platform.uid() === 0 ? ", except nproc for root" : ""}`;
  });
}
