import { checkAccounts } from "./accounts.ts";
import type { Agent } from "./agent.ts";
import { checkHost, checkProcesses } from "./host.ts";
import { checkJournal } from "./journal.ts";
import { type Machine, MACHINE_NEEDS } from "./machine.ts";
import { checkPackages } from "./packages.ts";
import { checkSystemd } from "./systemd.ts";

export const SERVER_PACKS = ["systemd", "journal", "host", "accounts", "packages"];

export const SERVER_NEEDS = [
  ...MACHINE_NEEDS,
  "/usr/lib/systemd/systemd-journal-remote",
  ...["top", "ss", "last", "utmpdump", "chage", "apt", "rpmbuild", "dnf", "createrepo_c"],
];

const CHECKS = {
  systemd: checkSystemd,
  journal: checkJournal,
  host: checkHost,
  processes: checkProcesses,
  accounts: checkAccounts,
  packages: checkPackages,
};

/** Every command of the server packs, on a machine that has just started. */
export async function checkServerPacks(t: Deno.TestContext, machine: Machine, agent: Agent) {
  for (const [name, check] of Object.entries(CHECKS)) {
    await t.step(name, (t) => check(t, machine, agent));
  }
}
