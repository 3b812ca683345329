/**
 * One job in a process of its own. A thread would not do: when one runs out of memory, Deno always
 * ends the whole process, and Node sometimes does.
 *
 * The job goes to stdin as a line of JSON and then its bytes. The worker writes its output to stdout,
 * and to stderr a line when it starts and a line with its answer.
 */
import { onAbort } from "../core/async.ts";
import { concatBytes, utf8 } from "../core/encoding.ts";
import { messageOf } from "../core/errors.ts";
import type { Child } from "./interface.ts";
import { platform } from "./mod.ts";

/** The single binary sets the global with this symbol, and is a worker if given this flag. */
export const BINARY_MARK = "toolclad.binary";
export const WORKER_FLAG = "--parse-worker";

const STARTED = "toolclad-worker-started\n";
const ANSWER = "toolclad-worker-answer ";
const MOST_STDERR = 256 * 1024;
/** What a runtime needs to find its libraries and its cache of modules. */
const KEPT_VARIABLES = ["HOME", "DENO_DIR", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "TMPDIR"];

export interface JobOptions {
  readonly input: Iterable<Uint8Array>;
  readonly inputBytes: number;
  /** Must not keep the chunk. */
  readonly onOutput: (chunk: Uint8Array) => void;
  /** The single binary cannot be told, and keeps its runtime's own limit. */
  readonly heapMiB: number;
  readonly signal?: AbortSignal | undefined;
}

/** How a job ended. `unavailable`: the worker's code never ran, so the job was not begun. */
export type JobOutcome<Answer> =
  | { readonly ended: "answered"; readonly answer: Answer }
  | { readonly ended: "crashed" | "unavailable"; readonly reason: string };

async function workerCommand(url: URL, heapMiB: number): Promise<string[]> {
  const isDeno = "Deno" in globalThis;
  const runtime = isDeno ? Deno.execPath() : process.execPath;
  if (Symbol.for(BINARY_MARK) in globalThis) return [runtime, WORKER_FLAG];
  // Any other program has the library built in, and would start itself again.
  if (!/\/(?:deno|node(?:js)?-?\d*)$/.test(runtime)) throw new Error("no runtime to start it with");
  const heap = `--max-old-space-size=${heapMiB}`;
  if (!isDeno) return [runtime, heap, (await import("node:url")).fileURLToPath(url)];
  const rights = ["--no-prompt", "--allow-read", "--allow-env"];
  // With `--no-lock`, Deno would choose versions afresh, and relink the project's node_modules.
  return [runtime, "run", "-q", ...rights, `--v8-flags=${heap}`, url.href];
}

function whyEnded(stderr: string, { code, signal }: Awaited<Child["exited"]>): string {
  if (/out of memory|allocation failed/i.test(stderr)) return "it ran out of memory";
  return signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
}

/** Runs `job` in a new worker, whose module at `url` calls {@link serveJob}. Never rejects. */
export async function runJob<Answer>(
  url: URL,
  job: unknown,
  { input, inputBytes, onOutput, heapMiB, signal }: JobOptions,
): Promise<JobOutcome<Answer>> {
  const decoder = new TextDecoder();
  let stderr = "";
  let child: Child;
  try {
    const [program, ...args] = await workerCommand(url, heapMiB);
    const kept = KEPT_VARIABLES.map((name) => [name, platform.env(name)]).filter((pair) => pair[1]);
    child = await platform.spawn({
      program: program!,
      args,
      cwd: "/",
      env: { ...Object.fromEntries(kept), DENO_NO_UPDATE_CHECK: "1" },
      stdin: "piped",
      borrowsChunks: true,
      onStdout: onOutput,
      onStderr(chunk) {
        if (stderr.length < MOST_STDERR) stderr += decoder.decode(chunk, { stream: true });
      },
    });
  } catch (thrown) {
    return { ended: "unavailable", reason: messageOf(thrown) };
  }
  let reason: string | undefined;
  let running = true;
  const exited = child.exited.finally(() => running = false);
  const stop = (why: unknown): void => {
    reason ??= messageOf(why);
    if (running) platform.kill(child.pid, "SIGKILL");
  };
  const forget = onAbort(signal, () => stop("it was stopped"));
  try {
    await child.write(utf8(`${JSON.stringify({ job, inputBytes })}\n`));
    for (const block of input) if (running) await child.write(block);
  } catch (thrown) {
    stop(thrown);
  }
  child.closeStdin();
  const [exit] = await Promise.all([exited, child.drained]);
  forget();
  child.release();
  const line = stderr.split("\n").slice(0, -1).find((line) => line.startsWith(ANSWER));
  const reply = line && JSON.parse(line.slice(ANSWER.length));
  if (reply && "answer" in reply) return { ended: "answered", answer: reply.answer };
  const begun = reason !== undefined || exit.signal !== null || stderr.includes(STARTED);
  reason ??= reply?.thrown as string | undefined ?? whyEnded(stderr, exit);
  return { ended: begun ? "crashed" : "unavailable", reason };
}

async function receive<Job>(): Promise<[Job, Uint8Array]> {
  const head: Uint8Array[] = [];
  let received: [Job, Uint8Array] | undefined;
  let filled = 0;
  for await (let chunk of platform.readStdin()) {
    if (!received) {
      const end = chunk.indexOf(0x0a);
      head.push(end < 0 ? chunk : chunk.subarray(0, end));
      if (end < 0) continue;
      const { job, inputBytes } = JSON.parse(new TextDecoder().decode(concatBytes(head)));
      received = [job, new Uint8Array(inputBytes)];
      chunk = chunk.subarray(end + 1);
    }
    received[1].set(chunk, filled);
    filled += chunk.length;
  }
  if (received?.[1].length !== filled) throw new Error("its input ended early");
  return received;
}

/** In a worker: does the job that {@link runJob} sends, and exits. */
export async function serveJob<Job>(
  work: (job: Job, input: Uint8Array) => Promise<unknown>,
): Promise<void> {
  platform.writeStderr(STARTED);
  const reply = await receive<Job>().then((received) => work(...received))
    .then((answer = null) => ({ answer }), (thrown) => ({ thrown: messageOf(thrown) }));
  platform.writeStderr(`\n${ANSWER}${JSON.stringify(reply)}\n`);
  await platform.exit(0);
}
