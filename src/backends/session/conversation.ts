/** Types lines at a program, and tells where each answer ends. */
import { deferred, untilAborted } from "../../core/async.ts";
import { compilePattern, type Pattern } from "../../core/pattern.ts";
import { platform } from "../../platform/mod.ts";
import type { Launch } from "../../process/launch.ts";
import type { Scratch } from "../../process/scratch.ts";
import { openTerminal, type Terminal } from "../../process/terminal.ts";
import type { Live } from "../live_pool.ts";
import type { SessionSection } from "./keys.ts";
import { PlainText } from "./plain_text.ts";
import { Transcript } from "./transcript.ts";

/** Without a sentinel, a prompt must stay last for this long: a chunk can end anywhere. */
const SETTLE_MS = 30;
const LONGEST_PROMPT = 1024;
const INTERRUPT = "\x03";

export interface Answer {
  /** May be longer than the cap. */
  readonly output: string;
  /** Absent if the program ended, or the wait was given up. */
  readonly prompt?: string | undefined;
}

export class Conversation implements Live {
  /** Set once the program has ended. */
  exitCode: number | undefined;
  /** Every secret that has been given to it: the program may print one again later. */
  readonly secrets = new Set<string>();
  readonly #ready: Pattern;
  readonly #sentinel: string | undefined;
  readonly #scratch: Scratch;
  readonly #text = new PlainText();
  #terminal: Terminal | undefined;
  #ending: Promise<void> | undefined;
  #transcript = new Transcript(0);
  #onChange = (): void => {};
  #prompt = "";
  /**
   * With a sentinel the terminal's echo is off, and the first sentinel shows whether the program
   * echoes by itself. Without one it is on, so that the first line of every answer is the echo.
   */
  #echoes: boolean;

  constructor(section: SessionSection, scratch: Scratch) {
    this.#ready = compilePattern(section.ready_pattern);
    this.#sentinel = section.sentinel_command;
    this.#echoes = this.#sentinel === undefined;
    this.#scratch = scratch;
  }

  get network(): Terminal["network"] {
    return this.#terminal?.network;
  }

  /** Starts the program and reads to its first prompt. */
  async open(launch: Launch, signal: AbortSignal): Promise<Answer> {
    this.#terminal = await openTerminal(launch, {
      scratchDir: this.#scratch.dir,
      echo: this.#echoes,
      onOutput: (chunk) => {
        this.#transcript.add(this.#text.decode(chunk), this.#text.open);
        this.#onChange();
      },
    });
    this.#terminal.ended.then((code) => {
      this.exitCode = code;
      this.#onChange();
    });
    return await this.#read("", signal);
  }

  /** Sends one line. Whatever the program printed since the last answer is dropped. */
  async ask(line: string, maxBytes: number, signal: AbortSignal): Promise<Answer> {
    this.#text.settle();
    this.#transcript = new Transcript(maxBytes);
    this.#terminal?.type(`${line}\n`);
    const { output, prompt } = await this.#read(line, signal);
    const firstLine = output.slice(0, output.indexOf("\n") + 1);
    const isEcho = this.#echoes && firstLine.trimEnd().endsWith(line.trimEnd());
    return { output: isEcho ? output.slice(firstLine.length) : output, prompt };
  }

  /** Interrupts the program and returns its prompt, if a sentinel proves that it is back in step. */
  async resynchronise(signal: AbortSignal): Promise<string | undefined> {
    if (this.#sentinel === undefined || this.#terminal?.stopped()) return undefined;
    this.#text.settle();
    this.#transcript = new Transcript(0);
    this.#terminal?.type(INTERRUPT);
    return (await this.#read("", signal)).prompt;
  }

  alive(): boolean {
    return this.exitCode === undefined && !this.#ending;
  }

  end(): Promise<void> {
    return this.#ending ??= Promise.resolve(this.#terminal?.close()).then(this.#scratch.remove);
  }

  async #read(typed: string, signal: AbortSignal): Promise<Answer> {
    const seen = this.#transcript;
    const sentinel = this.#sentinel;
    const midEcho = (): boolean =>
      this.#echoes && seen.length === seen.lastLine.length && typed.startsWith(seen.lastLine);
    // Output with no final line feed shares the prompt's line; only a sentinel can confirm that.
    const afterOutput = (): boolean =>
      sentinel !== undefined && this.#prompt !== "" && seen.lastLine.endsWith(this.#prompt);
    const prompted = (): boolean => !midEcho() && (this.#atPrompt() || afterOutput());
    if (!await this.#until(prompted, signal, sentinel === undefined ? SETTLE_MS : 0)) {
      return { output: seen.upTo(seen.length) };
    }
    const lineStart = seen.length - seen.lastLine.length;
    if (sentinel !== undefined) return await this.#confirm(sentinel, lineStart, signal);
    return { output: seen.upTo(lineStart), prompt: seen.lastLine };
  }

  /**
   * The prompt on the line at `from` may be text in a result. The program reads the sentinel only
   * once it has finished, so the answer ends at the prompt that precedes the marker.
   */
  async #confirm(sentinel: string, from: number, signal: AbortSignal): Promise<Answer> {
    const seen = this.#transcript;
    const marker = `toolclad_${platform.randomHex(16)}`;
    const command = sentinel.replaceAll("{_sentinel}", marker);
    const withoutEcho = (): string =>
      command === marker
        ? seen.window
        : seen.window.replaceAll(command, "\0".repeat(command.length));
    const marked = (): boolean =>
      this.#atPrompt() && withoutEcho().slice(0, -seen.lastLine.length).includes(marker);
    seen.add(this.#text.settle());
    this.#terminal?.type(`${command}\n`);
    if (!await this.#until(marked, signal, 0)) {
      return { output: seen.upTo(seen.length).replaceAll(`${command}\n`, "") };
    }

    const prompt = this.#prompt = seen.lastLine;
    const window = withoutEcho();
    const markerAt = window.indexOf(marker);
    const echoAt = command === marker ? -1 : seen.window.lastIndexOf(command, markerAt);
    this.#echoes = echoAt >= 0;
    let end = window.lastIndexOf(prompt, markerAt - prompt.length);
    // A prompt that changes each time is known only by its line.
    if (end < 0 || seen.windowStart + end < from) {
      end = window.lastIndexOf("\n", echoAt >= 0 ? echoAt : markerAt) + 1;
    }
    return { output: seen.upTo(seen.windowStart + end).replaceAll(`${command}\n`, ""), prompt };
  }

  #atPrompt(): boolean {
    const line = this.#transcript.lastLine;
    if (line === "" || line.length > LONGEST_PROMPT) return false;
    return this.#ready.matches(line) || this.#ready.matches(line.trimEnd());
  }

  /** Whether the condition came to hold, before the program ended or the signal fired. */
  async #until(holds: () => boolean, signal: AbortSignal, settleMs: number): Promise<boolean> {
    const result = deferred<boolean>();
    let timer: ReturnType<typeof setTimeout> | undefined;
    this.#onChange = () => {
      clearTimeout(timer);
      if (this.exitCode !== undefined) result.resolve(false);
      else if (!holds()) return;
      else if (settleMs === 0) result.resolve(true);
      else timer = setTimeout(result.resolve, settleMs, true);
    };
    this.#onChange();
    const held = await untilAborted(result.promise, signal).catch(() => false);
    clearTimeout(timer);
    this.#onChange = () => {};
    return held;
  }
}
