import { ToolCladError } from "../core/errors.ts";
import { attempt, missingPermission } from "./deno_errors.ts";
import { files } from "./deno_files.ts";
import { type Child, failedWith, type Signal, type SpawnOptions } from "./interface.ts";
import { counted, overRation, pacedStart } from "./pace.ts";
import { systemError, withoutStackTrace } from "./system_error.ts";

const IS_OLD_RUNTIME = Deno.version.deno.startsWith("1.");

const FIRST_READ_BYTES = 1024;
const PIPE_BYTES = 65_536;

/** Children started through `setsid` and still running: for a moment, each has no group yet. */
const wrapped = new Set<number>();
/** The programs that are no scripts, each with the state in which its file was read. */
const binaries = new Map<string, string>();
let setsid: string | null | undefined;

/** `detached` makes Deno fork its whole address space, which costs more than a second exec. */
function findSetsid(): string | null {
  if (setsid !== undefined) return setsid;
  const places = Deno.build.os === "linux" ? ["/usr/bin/setsid", "/bin/setsid"] : [];
  return setsid = places.find((path) => files.stat(path)) ?? null;
}

/** Throws what exec would, since `setsid` could only report it as an exit code. */
function checkStartable(program: string, subject: string = program): void {
  const info = files.stat(program);
  if (!info) throw systemError("ENOENT", subject);
  if (info.kind !== "file" || !(info.mode! & 0o111)) throw systemError("EACCES", subject);
  if (program !== subject) return;
  const state = `${info.inode} ${info.size} ${info.modifiedMs}`;
  if (binaries.get(program) === state) return;
  const interpreter = interpreterOf(program);
  if (interpreter) checkStartable(interpreter, subject);
  else binaries.set(program, state);
}

function interpreterOf(program: string): string | undefined {
  try {
    const file = files.open(program, "read");
    const head = file.read(0, 256);
    file.close();
    if (head[0] !== 0x23) return undefined;
    return /^#![ \t]*(\/[^ \t\n\0]+)/.exec(new TextDecoder().decode(head))?.[1];
  } catch (thrown) {
    // A program may be executable without being readable.
    if (failedWith(thrown, "EACCES")) return undefined;
    throw thrown;
  }
}

function start({ program, args, cwd, env, stdin }: SpawnOptions): Deno.ChildProcess {
  const options = { cwd, env, stdin, clearEnv: true, stdout: "piped", stderr: "piped" } as const;
  const wrapper = findSetsid();
  if (wrapper) {
    checkStartable(program);
    const child = new Deno.Command(wrapper, { ...options, args: [program, ...args] }).spawn();
    wrapped.add(child.pid);
    return child;
  }
  if (IS_OLD_RUNTIME) {
    throw new ToolCladError(
      "guard_unavailable",
      "this build needs /usr/bin/setsid to give a tool its own process group: install util-linux",
    );
  }
  return new Deno.Command(program, { ...options, args: [...args], detached: true }).spawn();
}

/** One buffer serves every read: a new one each time would pile up faster than it is collected. */
async function pump(
  reader: ReadableStreamBYOBReader,
  onChunk: (chunk: Uint8Array) => void,
  isBorrowed: boolean,
): Promise<void> {
  let buffer = new Uint8Array(FIRST_READ_BYTES);
  while (true) {
    const next = await reader.read(buffer).catch(() => undefined);
    if (!next || next.done) return;
    const { value } = next;
    counted(() => onChunk(isBorrowed ? value : value.slice()));
    const wait = overRation();
    if (wait) await wait;
    buffer = value.buffer.byteLength === FIRST_READ_BYTES && value.length === FIRST_READ_BYTES
      ? new Uint8Array(PIPE_BYTES)
      : new Uint8Array(value.buffer);
  }
}

const ignore = (): void => {};

export async function spawn(options: SpawnOptions): Promise<Child> {
  const child = await pacedStart(() => attempt(options.program, () => start(options)));
  const stdout = child.stdout.getReader({ mode: "byob" });
  const stderr = child.stderr.getReader({ mode: "byob" });
  const { onStdout, onStderr, borrowsChunks = false } = options;
  const stdin = options.stdin === "piped" ? child.stdin.getWriter() : undefined;
  return {
    pid: child.pid,
    exited: child.status.catch(() => ({ code: null, signal: null })).then(({ code, signal }) => {
      wrapped.delete(child.pid);
      return { code: signal ? null : code, signal };
    }),
    drained: Promise.allSettled([
      pump(stdout, onStdout, borrowsChunks),
      pump(stderr, onStderr, borrowsChunks),
    ])
      .then(ignore),
    write: async (bytes) => await stdin?.write(bytes).catch(ignore),
    closeStdin: () => void stdin?.close().catch(ignore),
    release() {
      for (const reader of [stdout, stderr]) reader.cancel().catch(ignore);
      stdin?.abort().catch(ignore);
    },
  };
}

function send(pid: number, signal: Signal | 0): boolean {
  try {
    // The old runtime has no signal 0; processes ignore SIGURG unless they ask for it.
    withoutStackTrace(() => Deno.kill(pid, signal === 0 && IS_OLD_RUNTIME ? "SIGURG" : signal));
    return true;
  } catch (thrown) {
    const missing = missingPermission(thrown);
    if (missing) throw missing;
    return thrown instanceof Deno.errors.PermissionDenied;
  }
}

export function kill(pid: number, signal: Signal | 0): boolean {
  if (send(pid, signal)) return true;
  if (!wrapped.has(-pid)) return false;
  // The group may have come into being between these two signals.
  const reached = send(-pid, signal);
  return send(pid, signal) || reached;
}
