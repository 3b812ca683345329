import { ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import type { HeldNetwork } from "../egress/hold.ts";
import type { Child, SpawnOptions } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { guardedCommandLine, type GuardOptions } from "./command_line.ts";
import type { Launch } from "./launch.ts";
import type { CommandLine } from "./sandbox/confine.ts";
import { spawnError } from "./spawn_error.ts";
import { askToEnd, drain } from "./terminate.ts";
import { watchGroup } from "./watchdog.ts";

export interface StartOptions
  extends GuardOptions, Pick<SpawnOptions, "stdin" | "borrowsChunks" | "onStdout" | "onStderr"> {}

/** A running program. When it exits, the rest of its group is killed. */
export interface RunningProcess extends Pick<Child, "pid" | "exited" | "write" | "closeStdin"> {
  /** Settles once it has exited, its group has been killed and all its output has been read. */
  readonly drained: Promise<void>;
  /** Set if it is held to its targets. */
  readonly network?: Pick<HeldNetwork, "allow" | "report"> | undefined;
  /** SIGTERM, the grace period, SIGKILL. Settles as `drained` does; safe to call again. */
  stop(): Promise<void>;
}

async function spawn(launch: Launch, options: StartOptions): Promise<[Child, CommandLine]> {
  const name = launch.argv[0] ?? "";
  // A runtime's own complaint would quote the value, which may be a secret.
  if ([...launch.argv, ...Object.values(launch.env)].some((text) => text.includes("\0"))) {
    const message = `cannot start ${quoted(name)}: an argument or a variable holds a NUL byte`;
    throw new ToolCladError("invalid_arguments", message);
  }
  let line: CommandLine | undefined;
  try {
    line = await guardedCommandLine(launch, options);
    const { env, cwd } = line;
    const { stdin, borrowsChunks, onStdout, onStderr } = options;
    const [program, ...args] = line.argv as [string, ...string[]];
    return [
      await platform.spawn({ program, args, env, cwd, stdin, borrowsChunks, onStdout, onStderr }),
      line,
    ];
  } catch (thrown) {
    await line?.release();
    throw spawnError(name, thrown);
  }
}

/** Starts a program in its own group, with every guard applied. Throws only if nothing ran. */
export async function startProcess(launch: Launch, options: StartOptions): Promise<RunningProcess> {
  const [child, line] = await spawn(launch, options);
  const unwatch = watchGroup(child.pid);
  const killGroup = (): void => {
    platform.kill(-child.pid, "SIGKILL");
    unwatch?.();
  };
  let hasExited = false;
  let stopping: Promise<void> | undefined;
  const drained = child.exited.then(async () => {
    hasExited = true;
    if (stopping) await stopping;
    else killGroup();
    await drain(child);
    child.release();
    await line.release();
  });
  return {
    pid: child.pid,
    exited: child.exited,
    drained,
    network: line.network,
    write: (bytes) => child.write(bytes),
    closeStdin: () => child.closeStdin(),
    stop() {
      // After the exit, the id may come to belong to someone else.
      if (!hasExited) {
        stopping ??= askToEnd(child, launch.confinement !== undefined).then(killGroup);
      }
      return drained;
    },
  };
}
