/** One shell on a host, and the ssh process that reaches it. */
import { utf8 } from "../../core/encoding.ts";
import { platform } from "../../platform/mod.ts";
import { Capture } from "../../process/capture.ts";
import { spawnError } from "../../process/spawn_error.ts";
import { drain } from "../../process/terminate.ts";
import type { SshCommand } from "./client.ts";
import { MARK_START, type MarkListener, MarkReader } from "./marks.ts";

const PREAMBLE_BYTES = 4096;

export interface Channel {
  /** Sends one line of shell. In it, `say WORDS` writes a mark. */
  send(line: string): void;
  write(bytes: Uint8Array): void;
  /** Ends the shell's input, as a lost connection or toolclad's death would. */
  hangUp(): void;
  kill(): void;
  /** Whether the shell has answered. */
  greeted(): boolean;
  /** What ssh and the login printed before that. */
  preamble(): string;
  /** ssh's exit code, once it has ended and its output has been read. Never rejects. */
  readonly ended: Promise<number | null>;
}

/** Listeners hear of nothing before the mark `hello`, with which the shell starts each stream. */
export async function openChannel(
  command: SshCommand,
  stdout: MarkListener,
  stderr: MarkListener,
): Promise<Channel> {
  const nonce = platform.randomHex(12);
  const preamble = new Capture(PREAMBLE_BYTES);
  const greeted = new Set<MarkListener>();
  const reader = (listener: MarkListener): (chunk: Uint8Array) => void => {
    const marks = new MarkReader(nonce, {
      data: (bytes) => greeted.has(listener) ? listener.data(bytes) : preamble.add(bytes),
      mark(words) {
        greeted.add(listener);
        listener.mark(words);
      },
    });
    return (chunk) => marks.push(chunk);
  };
  const child = await platform.spawn({
    ...command,
    stdin: "piped",
    borrowsChunks: true,
    onStdout: reader(stdout),
    onStderr: reader(stderr),
  }).catch((thrown) => {
    throw spawnError("ssh", thrown);
  });
  let exited = false;
  const killGroup = (): void => void platform.kill(-child.pid, "SIGKILL");
  const ended = child.exited.then(async ({ code }) => {
    exited = true;
    await drain(child);
    child.release();
    return code;
  });
  // The first line waits for the second, so that both leave in one packet.
  let first =
    `nl=\${IFS#??}; say() { echo "${MARK_START}${nonce} $*"; }; say hello >&2; say hello\n`;
  return {
    send(line) {
      child.write(utf8(`${first}${line}\n`));
      first = "";
    },
    write: (bytes) => void child.write(bytes),
    hangUp: () => child.closeStdin(),
    kill: () => exited || killGroup(),
    greeted: () => greeted.size > 0,
    preamble: () => new TextDecoder().decode(preamble.bytes()),
    ended,
  };
}
