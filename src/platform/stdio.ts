import { messageOf } from "../core/errors.ts";
import { toBytes, writeAll } from "./bytes.ts";
import type { Platform } from "./interface.ts";
import { systemError } from "./system_error.ts";

/** What a runtime supplies. `write` throws errors that carry a `code`. */
export interface Streams {
  write(stream: "stdout" | "stderr", bytes: Uint8Array): number;
  read(): Promise<Uint8Array | undefined>;
  exit(code: number): never;
  listen: Platform["onSignal"];
}

export type Stdio = Pick<
  Platform,
  "writeStdout" | "writeStderr" | "readStdin" | "onSignal" | "exit"
>;

/** How writing fails to a closed pipe, socket or terminal. */
const READER_GONE = ["EPIPE", "ECONNRESET", "EIO"];

/** What a shell reports for a program that SIGPIPE ended. */
const CLOSED_PIPE_EXIT = 141;

/** Standard streams, signals and exit, which share the handling of a closed pipe. */
export function createStdio(streams: Streams): Stdio {
  const terminators = new Set<() => void>();
  let stdoutClosed = false;
  let pendingRead: Promise<Uint8Array | undefined> | undefined;

  function write(stream: "stdout" | "stderr", text: string | Uint8Array): void {
    writeAll(toBytes(text), (rest) => {
      try {
        return streams.write(stream, rest);
      } catch (thrown) {
        if ((thrown as { code?: string }).code !== "EAGAIN") throw thrown;
        // Another holder of the pipe made it non-blocking, and it is full.
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        return 0;
      }
    });
  }

  return {
    writeStdout(text) {
      if (stdoutClosed) return;
      try {
        write("stdout", text);
      } catch (thrown) {
        const { code = "UNKNOWN" } = thrown as { code?: string };
        if (!READER_GONE.includes(code)) throw systemError(code, "stdout", messageOf(thrown));
        stdoutClosed = true;
        // Whoever listens for SIGTERM has tools to stop first, and then exits.
        if (terminators.size === 0) streams.exit(CLOSED_PIPE_EXIT);
        for (const terminate of [...terminators]) terminate();
      }
    },
    writeStderr(text) {
      try {
        write("stderr", text);
      } catch {
        // There is nowhere left to report it.
      }
    },
    readStdin: () => ({
      [Symbol.asyncIterator](): AsyncIterator<Uint8Array> {
        let left = false;
        return {
          async next() {
            const chunk = left ? undefined : await (pendingRead ??= streams.read());
            // A chunk that arrives after its reader has left stays for the next one.
            if (!left) pendingRead = undefined;
            return chunk && !left ? { value: chunk } : { done: true, value: undefined };
          },
          return() {
            left = true;
            return Promise.resolve({ done: true, value: undefined });
          },
        };
      },
    }),
    onSignal(signal, handler) {
      const listener = (): void => handler();
      const stop = streams.listen(signal, listener);
      if (signal === "SIGTERM") terminators.add(listener);
      return () => {
        terminators.delete(listener);
        stop();
      };
    },
    // Writes are synchronous, so nothing is left to flush.
    exit: (code) => streams.exit(stdoutClosed ? CLOSED_PIPE_EXIT : code),
  };
}
