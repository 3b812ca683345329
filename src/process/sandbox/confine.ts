import { lazy } from "../../core/data.ts";
import { utf8 } from "../../core/encoding.ts";
import { ToolCladError } from "../../core/errors.ts";
import type { HeldNetwork } from "../../egress/hold.ts";
import type { Reach } from "../../egress/reach.ts";
import { SystemError } from "../../platform/interface.ts";
import { platform } from "../../platform/mod.ts";
import { readProc } from "../proc.ts";
import { findSystemProgram } from "../program.ts";
import { closingAbstractSockets, PERL_VARIABLES } from "./abstract_sockets.ts";
import { ISOLATION, workingBubblewrap } from "./bubblewrap.ts";
import type { Confinement } from "./confinement.ts";
import { FIRST_DESCRIPTOR, printable, withDescriptors } from "./descriptors.ts";
import { type Layout, layOut, type Needs } from "./layout.ts";
import { ownFiles } from "./own_files.ts";
import { systemCallFilter } from "./system_calls.ts";

export interface CommandLine {
  /** argv[0] is absolute. */
  readonly argv: string[];
  readonly env: Record<string, string>;
  readonly cwd: string;
  /** Set if the program is held to its targets. */
  readonly network?: HeldNetwork | undefined;
  /** Call it once the program has ended, or has failed to start. Never rejects. */
  release(): void | Promise<void>;
}

/** Variables that would steer bwrap, or the shell or Perl before it, outside any sandbox. */
const STEERING_VARIABLE = new RegExp(
  "^(LD_|BASH(_|OPTS)|PERL(5|_|IO|LIB)|(GCONV_PATH|GLIBC_TUNABLES|LOCPATH|SHELLOPTS|ENV|IFS|PS\\d)$" +
    "|(OPTIND|PPID|SHLVL|OLDPWD|_)$|\\d|.*\\W)",
);
/** What those two add of their own accord. */
const STRAY_VARIABLES = ["SHLVL", "OLDPWD", "_"];

const filters = {
  plain: lazy(() => printable(systemCallFilter(false))),
  nesting: lazy(() => printable(systemCallFilter(true))),
};

/** A network that reaches only `reach`. `dir` is a folder that may be made for it. */
export async function hold(reach: Reach, dir: string): Promise<HeldNetwork> {
  const { holdNetwork } = await import("../../egress/hold.ts");
  return holdNetwork(reach, findSystemProgram, dir);
}

/** In a held network bwrap starts as that namespace's root, and must give the ids back. */
function ownIds(): string[] {
  const gid = /^Gid:\s+\d+\s+(\d+)/m.exec(readProc("self/status") ?? "")![1]!;
  return ["--unshare-user", "--uid", `${platform.uid()}`, "--gid", gid];
}

/** Puts a command line inside bubblewrap. It must be started in a session of its own. */
export async function confine(
  line: CommandLine,
  confinement: Confinement,
  needs: Needs,
): Promise<CommandLine> {
  const bwrap = await workingBubblewrap();
  const files = ownFiles(confinement);
  const reach = confinement.network ? confinement.reach : undefined;
  const network = reach && await hold(reach, `${needs.own[0]}-relay`);
  let layout: Layout;
  try {
    layout = layOut(confinement, needs, Object.keys(files));
  } catch (thrown) {
    await network?.close();
    if (!(thrown instanceof SystemError)) throw thrown;
    throw new ToolCladError("guard_unavailable", `cannot confine the tool: ${thrown.message}`);
  }
  const outer = network?.enter ?? (confinement.network ? closingAbstractSockets() : []);
  const helping = confinement.network && !network ? PERL_VARIABLES : {};
  const contents = [
    ...Object.values(files).map((text) => printable(utf8(text))),
    confinement.nestsSandbox ? filters.nesting() : filters.plain(),
  ];
  const args = [
    ...ISOLATION,
    ...layout.args,
    // Root needs no capability to change the kernel's settings, and bwrap leaves them writable.
    ...platform.uid() === 0 ? ["--ro-bind", "/proc/sys", "/proc/sys"] : [],
    ...["--seccomp", `${FIRST_DESCRIPTOR + contents.length - 1}`],
    ...confinement.network ? ["--share-net"] : [],
    ...network ? ownIds() : [],
    ...[...STRAY_VARIABLES, ...Object.keys(helping)].flatMap((name) => ["--unsetenv", name]),
  ];
  // Root has no raw sockets in here, which nmap would otherwise take for granted.
  const env: Record<string, string> = { NMAP_UNPRIVILEGED: "1", ...helping };
  // The rest stay out of argv, where the process list would show their secrets.
  for (const [name, value] of Object.entries(line.env)) {
    if (STEERING_VARIABLE.test(name)) args.push("--setenv", name, value);
    else env[name] = value;
  }
  const inside = ["--chdir", line.cwd, "--", ...line.argv];
  return {
    argv: [...outer, ...withDescriptors(contents), bwrap, ...args, ...inside],
    env,
    cwd: line.cwd,
    network,
    release() {
      layout.release();
      return network?.close();
    },
  };
}
