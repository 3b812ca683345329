import { deferred } from "../core/async.ts";
import { Capture } from "../process/capture.ts";
import type { MarkListener } from "./ssh/marks.ts";

const NOTE_BYTES = 262_144;
/** More kinds than the wrapper writes. A host must not be able to fill this machine's memory. */
const MOST_MARKS = 64;

/** The marks that the tool's output follows. */
const OUTPUT = ["start", "file"];
/** The marks after which the wrapper only ends its group. */
const FINAL = ["exit", "killed", "refused"];

/** What the wrapper said, sorted by the mark that each part followed. */
export class Transcript {
  /** The words after each mark that came. */
  readonly marks = new Map<string, string[]>();
  readonly #parts = new Map<string, Capture>();
  readonly stderr: Capture;
  readonly #stderrStart = new Capture(8192);
  readonly #finished = deferred();
  /** Settles when the wrapper has said its last on both streams. */
  readonly finished: Promise<void> = this.#finished.promise;
  readonly onStdout: MarkListener;
  readonly onStderr: MarkListener;
  /** How many bytes of the output file arrived, kept or not. */
  fileBytes = 0;

  constructor(maxBytes: number) {
    this.stderr = new Capture(maxBytes);
    let [current, stderrEnded] = ["", false];
    const check = (): void => {
      if (stderrEnded && FINAL.some((name) => this.marks.has(name))) this.#finished.resolve();
    };
    this.onStdout = {
      data: (bytes) => {
        this.#parts.get(current)?.add(bytes);
        if (current === "file") this.fileBytes += bytes.length;
      },
      mark: ([name = "", ...rest]) => {
        if (this.marks.size >= MOST_MARKS) return;
        this.marks.set(name, rest);
        // It comes from beside the tool, which may go on writing.
        if (name === "deadline") return;
        current = name;
        this.#parts.set(name, new Capture(OUTPUT.includes(name) ? maxBytes : NOTE_BYTES));
        check();
      },
    };
    this.onStderr = {
      data: (bytes) => {
        if (stderrEnded) return;
        this.stderr.add(bytes);
        this.#stderrStart.add(bytes);
      },
      mark([name]) {
        stderrEnded ||= name === "end";
        check();
      },
    };
  }

  /** However little of stderr the manifest keeps. */
  stderrStart(): string {
    return new TextDecoder().decode(this.#stderrStart.bytes());
  }

  part(name: string): Capture | undefined {
    return this.#parts.get(name);
  }

  text(name: string): string {
    return new TextDecoder().decode(this.part(name)?.bytes());
  }
}
