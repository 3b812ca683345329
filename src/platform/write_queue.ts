/**
 * Standard output and error for a program that must stay awake. `platform.writeStdout` blocks while
 * the pipe is full, which would stop deadlines and signals along with everything else.
 */
import { toBytes } from "./bytes.ts";

export interface WriteQueue {
  /** Queues the text. Once the reader has gone, it is dropped. */
  write(text: string): void;
  /** How many characters the reader has yet to take. */
  backlog(): number;
  /** Settles when the backlog is empty or the reader has gone. */
  flushed(): Promise<void>;
}

const deno = (globalThis as { Deno?: typeof Deno }).Deno;

function sinkFor(stream: "stdout" | "stderr"): (text: string) => Promise<void> {
  if (deno) {
    return async (text) => {
      const bytes = toBytes(text);
      for (let done = 0; done < bytes.length;) {
        done += await deno[stream].write(bytes.subarray(done));
      }
    };
  }
  // The callback below gets the same error.
  process[stream].on("error", () => {});
  return (text) =>
    new Promise((resolve, reject) => {
      process[stream].write(text, (error) => error ? reject(error) : resolve());
    });
}

/** `onBroken` is called once, when the reader has gone. */
export function openWriteQueue(stream: "stdout" | "stderr", onBroken?: () => void): WriteQueue {
  const sink = sinkFor(stream);
  let waiting = "";
  let backlog = 0;
  let broken = false;
  let pumping = Promise.resolve();

  async function pump(): Promise<void> {
    try {
      while (waiting !== "") {
        const text = waiting;
        waiting = "";
        await sink(text);
        backlog -= text.length;
      }
    } catch {
      [broken, waiting, backlog] = [true, "", 0];
      onBroken?.();
    }
  }

  return {
    write(text) {
      if (broken) return;
      const idle = backlog === 0;
      waiting += text;
      backlog += text.length;
      if (idle) pumping = pump();
    },
    backlog: () => backlog,
    flushed: () => pumping,
  };
}
