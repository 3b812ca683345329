import { ToolCladError } from "../../core/errors.ts";
import { SystemError } from "../../platform/interface.ts";
import type { CommandLine } from "../command_line.ts";
import { ISOLATION, workingBubblewrap } from "./bubblewrap.ts";
import type { Confinement } from "./confinement.ts";
import { type Layout, layOut, type Needs } from "./layout.ts";

/** Variables that would have bwrap itself load code, before there is any sandbox. */
const LOADER_VARIABLE = /^(LD_|GCONV_PATH$|GLIBC_TUNABLES$|LOCPATH$)/;

function checkedLayout(confinement: Confinement, needs: Needs): Layout {
  try {
    return layOut(confinement, needs);
  } catch (thrown) {
    if (!(thrown instanceof SystemError)) throw thrown;
    throw new ToolCladError("guard_unavailable", `cannot confine the tool: ${thrown.message}`);
  }
}

/** Puts a command line inside bubblewrap. It must be started in a session of its own. */
export async function confine(
  line: CommandLine,
  confinement: Confinement,
  needs: Needs,
): Promise<CommandLine> {
  const bwrap = await workingBubblewrap();
  const { args, release } = checkedLayout(confinement, needs);
  // Root has no raw sockets in here, which nmap would otherwise take for granted.
  const env: Record<string, string> = { NMAP_UNPRIVILEGED: "1" };
  // The rest stay out of argv, where the process list would show their secrets.
  for (const [name, value] of Object.entries(line.env)) {
    if (LOADER_VARIABLE.test(name)) args.push("--setenv", name, value);
    else env[name] = value;
  }
  if (confinement.network) args.push("--share-net");
  const argv = [bwrap, ...ISOLATION, ...args, "--chdir", line.cwd, "--", ...line.argv];
  return { argv, env, cwd: line.cwd, release };
}
