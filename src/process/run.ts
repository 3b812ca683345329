import { onAbort } from "../core/async.ts";
import type { HeldReport } from "../egress/reach.ts";
import { platform } from "../platform/mod.ts";
import { Capture } from "./capture.ts";
import type { GuardOptions } from "./command_line.ts";
import type { Launch } from "./launch.ts";
import { startProcess } from "./start.ts";

export interface RunOptions extends Pick<GuardOptions, "scratchDir" | "writable"> {
  readonly stdin?: Uint8Array | undefined;
  readonly timeoutMs: number;
  /** The cap on each of stdout and stderr. */
  readonly maxBytes: number;
  readonly signal?: AbortSignal | undefined;
  /** Given a way to read what the program has written so far. */
  readonly watch?: ((soFar: () => Pick<ProcessResult, "stdout" | "stderr">) => void) | undefined;
}

export interface ProcessResult {
  readonly ended: "exit" | "timeout" | "cancelled";
  /** -1 if a signal ended it. */
  readonly exitCode: number;
  readonly signal?: string | undefined;
  readonly stdout: Uint8Array;
  readonly stderr: Uint8Array;
  readonly stdoutTruncated: boolean;
  readonly stderrTruncated: boolean;
  /** Set if it was held to its targets. */
  readonly held?: HeldReport | undefined;
}

/** Runs a program to its end, its deadline or its cancellation. Throws only if nothing ran. */
export async function runProcess(launch: Launch, options: RunOptions): Promise<ProcessResult> {
  const { stdin, signal } = options;
  const stdout = new Capture(options.maxBytes);
  const stderr = new Capture(options.maxBytes);
  const captured = (): Omit<ProcessResult, "ended" | "exitCode"> => ({
    stdout: stdout.bytes(),
    stderr: stderr.bytes(),
    stdoutTruncated: stdout.truncated,
    stderrTruncated: stderr.truncated,
  });
  if (signal?.aborted) return { ended: "cancelled", exitCode: -1, ...captured() };

  options.watch?.(captured);
  const running = await startProcess(launch, {
    scratchDir: options.scratchDir,
    writable: options.writable,
    stdin: stdin ? "piped" : "null",
    borrowsChunks: true,
    onStdout: (chunk) => stdout.add(chunk),
    onStderr: (chunk) => stderr.add(chunk),
  });
  let ended: ProcessResult["ended"] = "exit";
  const stop = (reason: ProcessResult["ended"]): void => {
    if (ended === "exit") ended = reason;
    running.stop();
  };
  const clearTimer = platform.startTimer(() => stop("timeout"), options.timeoutMs);
  const stopListening = onAbort(signal, () => stop("cancelled"));
  if (stdin) running.write(stdin).then(running.closeStdin, running.closeStdin);

  const exit = await running.exited;
  clearTimer();
  stopListening();
  await running.drained;
  return {
    ended,
    exitCode: exit.code ?? -1,
    signal: exit.signal ?? undefined,
    ...captured(),
    ...running.network && { held: await running.network.report() },
  };
}
