/** A program on a real terminal, under the same guards as any other. */
import { utf8 } from "../core/encoding.ts";
import { waitAtMost } from "../core/waiting.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";
import type { Launch } from "./launch.ts";
import { descendantsOf, readProc } from "./proc.ts";
import { type RunningProcess, startProcess } from "./start.ts";
import { onTerminal } from "./terminal_script.ts";
import { graceMs } from "./terminate.ts";
import { terminalProgram, withCheckedPrograms } from "./version.ts";

/** How long the keeper has, past the grace period, before it is stopped too. */
const KEEPER_MARGIN_MS = 3000;

/** Left to itself, readline may take the bytes of a non-ASCII character for editing keys. */
const INPUTRC = `set input-meta on
set output-meta on
set convert-meta off
set disable-completion on
set enable-bracketed-paste off
`;

export interface TerminalOptions {
  readonly scratchDir: string;
  /** Whether the terminal shows what is typed. */
  readonly echo: boolean;
  /** The program's stdout and stderr, as the terminal merges them. */
  readonly onOutput: (chunk: Uint8Array) => void;
}

export interface Terminal {
  /** The exit code (128 + n after a signal), once all output has been delivered. */
  readonly ended: Promise<number>;
  readonly network: RunningProcess["network"];
  type(keys: string): void;
  /** Whether a signal has stopped the program, which then reads no keys. */
  stopped(): boolean;
  /** Hangs up, and after the grace period kills whatever is left on the terminal. */
  close(): Promise<void>;
}

export async function openTerminal(given: Launch, options: TerminalOptions): Promise<Terminal> {
  const script = await terminalProgram();
  const launch = given.floors ? await withCheckedPrograms(given) : given;
  const { scratchDir, echo, onOutput } = options;
  const inputrc = join(scratchDir, ".inputrc");
  platform.files.create(inputrc, INPUTRC);
  const env = { TERM: "dumb", PAGER: "cat", LC_ALL: "C.UTF-8", INPUTRC: inputrc, ...launch.env };
  const child = await startProcess({ ...launch, env }, {
    scratchDir,
    stdin: "piped",
    onStdout: onOutput,
    // Only the wrappers write here, to say why there is no terminal.
    onStderr: onOutput,
    wrap: (argv) => onTerminal(argv, { script, echo, graceMs: graceMs() }),
  });
  return {
    ended: child.drained.then(() => child.exited).then(({ code }) => code ?? -1),
    network: child.network,
    type: (keys) => void child.write(utf8(keys)),
    // `script` stops itself when its own child is stopped, and not for that child's jobs.
    stopped: () =>
      descendantsOf(child.pid).some((pid) => readProc(`${pid}/stat`)?.includes(" (script) T ")),
    async close() {
      child.closeStdin();
      await waitAtMost(graceMs() + KEEPER_MARGIN_MS, child.exited);
      await child.stop();
    },
  };
}
