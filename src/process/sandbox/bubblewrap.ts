/** Finding bubblewrap, and learning whether this host lets it work. */
import { ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import { platform } from "../../platform/mod.ts";
import { readProc } from "../proc.ts";
import { findSystemProgram } from "../program.ts";

/** Its own namespaces, no privileges, and no life beyond toolclad's. */
export const ISOLATION = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"];

const PROBE_TIMEOUT_MS = 30_000;

/** Kernel settings that forbid user namespaces, each with the value that does so. */
const RESTRICTIONS = [
  {
    setting: "kernel/apparmor_restrict_unprivileged_userns",
    value: "1",
    cure: "AppArmor restricts user namespaces, as on Ubuntu 24.04: give /usr/bin/bwrap a profile " +
      "with 'userns,', or run sysctl kernel.apparmor_restrict_unprivileged_userns=0",
  },
  {
    setting: "kernel/unprivileged_userns_clone",
    value: "0",
    cure: "user namespaces are off: run sysctl kernel.unprivileged_userns_clone=1",
  },
  {
    setting: "user/max_user_namespaces",
    value: "0",
    cure: "user namespaces are off: run sysctl user.max_user_namespaces=15000",
  },
];

const GENERAL_CURE = "allow user namespaces; in Docker, start the container with --security-opt " +
  "seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined";

/** What to do about a host on which bubblewrap fails, given a reader of /proc. */
export function cureFor(read: (path: string) => string | undefined): string {
  const found = RESTRICTIONS.find(({ setting, value }) => read(`sys/${setting}`)?.trim() === value);
  return found?.cure ?? GENERAL_CURE;
}

function unavailable(reason: string, cure: string): ToolCladError {
  return new ToolCladError(
    "guard_unavailable",
    `the sandbox is unavailable: ${reason}; ${cure}`,
    [{ message: reason, help: cure }],
  );
}

async function probe(): Promise<string> {
  if (platform.os !== "linux") throw unavailable("bubblewrap needs Linux", "use a Linux host");
  const bwrap = findSystemProgram("bwrap");
  if (!bwrap) throw unavailable("bwrap is not installed", "install the package bubblewrap");
  const mounts = ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"];
  let complaint = "";
  const child = await platform.spawn({
    program: bwrap,
    args: [...ISOLATION, ...mounts, "--", findSystemProgram("true") ?? "/bin/true"],
    cwd: "/",
    env: {},
    stdin: "null",
    onStdout() {},
    onStderr: (chunk) => complaint += new TextDecoder().decode(chunk),
  });
  const timer = setTimeout(() => platform.kill(-child.pid, "SIGKILL"), PROBE_TIMEOUT_MS);
  const [{ code }] = await Promise.all([child.exited, child.drained]);
  clearTimeout(timer);
  child.release();
  if (code === 0) return bwrap;
  throw unavailable(visible(complaint.trim()) || "bwrap failed", cureFor(readProc));
}

let probed: Promise<string> | undefined;

/** The path of a bwrap that works. Success is remembered; a cured host needs no restart. */
export function workingBubblewrap(): Promise<string> {
  return probed ??= probe().catch((thrown) => {
    probed = undefined;
    throw thrown;
  });
}
