import { spawn as spawnProcess } from "node:child_process";
import type { Readable } from "node:stream";
import { plainBytes } from "./bytes.ts";
import type { Child, Signal, SpawnOptions } from "./interface.ts";
import { attempt, translate } from "./node_errors.ts";
import { counted, overRation, pacedStart } from "./pace.ts";
import { withoutStackTrace } from "./system_error.ts";

const ignore = (): void => {};

function pump(stream: Readable, onChunk: (chunk: Uint8Array) => void): Promise<void> {
  stream.on("error", ignore).on("data", (chunk) => {
    counted(() => onChunk(plainBytes(chunk)));
    // Node would read up to 2 MiB from each busy pipe in every turn.
    const wait = overRation();
    if (!wait) return;
    stream.pause();
    wait.then(() => stream.resume());
  });
  return new Promise((resolve) => stream.once("end", resolve).once("close", resolve));
}

export async function spawn(options: SpawnOptions): Promise<Child> {
  return await pacedStart(() => spawnNow(options));
}

async function spawnNow(options: SpawnOptions): Promise<Child> {
  const { program, args, cwd } = options;
  const child = attempt(program, () =>
    spawnProcess(program, args, {
      cwd,
      // Node copies this one variable from the parent unless the key is present.
      env: { NODE_V8_COVERAGE: undefined, ...options.env },
      detached: true,
      stdio: [options.stdin === "piped" ? "pipe" : "ignore", "pipe", "pipe"],
    }));
  if (child.pid === undefined) {
    throw translate(await new Promise((resolve) => child.once("error", resolve)), program);
  }
  const { stdin, stdout, stderr } = child;
  stdin?.on("error", ignore);
  return {
    pid: child.pid,
    exited: new Promise((resolve) =>
      child.once("exit", (code, signal) => resolve({ code, signal }))
    ),
    drained: Promise.all([pump(stdout!, options.onStdout), pump(stderr!, options.onStderr)])
      .then(ignore),
    write: (bytes) =>
      new Promise((resolve) => stdin ? stdin.write(bytes, () => resolve()) : resolve()),
    closeStdin: () => void stdin?.end(),
    release: () => [stdin, stdout, stderr].forEach((stream) => stream?.destroy()),
  };
}

export function kill(pid: number, signal: Signal | 0): boolean {
  try {
    return withoutStackTrace(() => process.kill(pid, signal));
  } catch (thrown) {
    return (thrown as { code?: string }).code === "EPERM";
  }
}
