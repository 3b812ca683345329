/**
 * Ends a killed toolclad's tools, so that none runs on under a lock that has gone to another call.
 * A shell is told the process groups that are alive, and acts when its input ends.
 */
import { utf8 } from "../core/encoding.ts";
import type { Child } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";

const SCRIPT = `while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
kill -s TERM -- $groups; sleep 2; kill -s KILL -- $groups`;

const groups = new Set<number>();
let users = 0;
let watchdog: Promise<Child | undefined> | undefined;

const ignore = (): undefined => undefined;

function start(): Promise<Child | undefined> {
  const started = platform.spawn({
    ...{ program: "/bin/sh", args: ["-c", SCRIPT, "toolclad-watchdog"], cwd: "/" },
    ...{ env: { PATH: "/usr/bin:/bin" }, stdin: "piped", onStdout: ignore, onStderr: ignore },
  }).then((child) => {
    child.exited.then(() => {
      child.release();
      if (watchdog === started) watchdog = undefined;
    });
    return child;
  }, ignore);
  return started;
}

function tell(dog: Promise<Child | undefined>, pids: Iterable<number>): Promise<void> {
  const line = utf8(`${Array.from(pids, (pid) => -pid).join(" ")}\n`);
  return dog.then((child) => child?.write(line));
}

/** Notes a tool's process group. Gives what forgets it, which must be called once it is killed. */
export function watchGroup(pid: number): (() => void) | undefined {
  if (users === 0) return undefined;
  groups.add(pid);
  tell(watchdog ??= start(), groups);
  return () => void (groups.delete(pid) && watchdog && tell(watchdog, groups));
}

/** Watches the tools that start from now on, until the result is called. It needs `/bin/sh`. */
export function keepWatch(): () => Promise<void> {
  users++;
  watchdog ??= start();
  return async () => {
    const dog = watchdog;
    if (--users > 0 || !dog) return;
    watchdog = undefined;
    await tell(dog, []);
    (await dog)?.closeStdin();
    await (await dog)?.exited;
  };
}
