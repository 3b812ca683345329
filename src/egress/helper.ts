/** The programs that hold a network. Each ends when its stdin does, and so when toolclad dies. */
import { deferred } from "../core/async.ts";
import { utf8 } from "../core/encoding.ts";
import { Lines } from "../core/lines.ts";
import { visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";

/** Far longer than any step takes, even on a host that is overloaded. */
const PATIENCE_MS = 30_000;
const KEPT_STDERR = 2000;

export interface Helper {
  readonly pid: number;
  write(text: string): void;
  /** Its next line of output. Rejects with its complaint if it ends first. */
  line(): Promise<string>;
  /** Closes its stdin, and gives the rest of its output once it has ended. Rejects if it failed. */
  finish(): Promise<string>;
  /** Settles once it is gone. One that has no children may as well be killed. */
  end(how: "ask" | "kill"): Promise<void>;
}

export interface HelperOptions {
  readonly cwd?: string;
  readonly env?: Record<string, string>;
  /** Takes any output for a line, from a program that ends its signal with no line feed. */
  readonly unterminated?: boolean;
}

export async function startHelper(
  name: string,
  [program, ...args]: readonly string[],
  { cwd = "/", env = {}, unterminated = false }: HelperOptions = {},
): Promise<Helper> {
  const splitter = new Lines();
  const lines: string[] = [];
  let complaint = "";
  let changed = deferred();
  let ended = false;
  const child = await platform.spawn({
    program: program!,
    args,
    cwd,
    env,
    stdin: "piped",
    onStdout(chunk) {
      lines.push(...unterminated ? [""] : splitter.add(chunk));
      changed.resolve();
    },
    onStderr(chunk) {
      complaint = (complaint + new TextDecoder().decode(chunk)).slice(-KEPT_STDERR);
    },
  });
  const gone = Promise.all([child.exited, child.drained]).then(([{ code }]) => {
    ended = true;
    child.release();
    changed.resolve();
    return code;
  });
  const kill = (): void => void (ended || platform.kill(-child.pid, "SIGKILL"));
  const patiently = <T>(work: Promise<T>): Promise<T> => {
    const timer = setTimeout(kill, PATIENCE_MS);
    return work.finally(() => clearTimeout(timer));
  };
  const failure = (): Error => {
    const said = complaint.split("\n").filter((line) => /\w/.test(line) && !/^WARNING/.test(line));
    return new Error(
      `${name} failed${said.length ? `: ${visible(said.slice(0, 2).join("; "))}` : ""}`,
    );
  };
  return {
    pid: child.pid,
    write: (text) => void child.write(utf8(text)),
    async line() {
      while (lines.length === 0 && !ended) await patiently((changed = deferred()).promise);
      if (lines.length === 0) throw failure();
      return lines.shift()!;
    },
    async finish() {
      child.closeStdin();
      if (await patiently(gone) !== 0) throw failure();
      return [...lines, splitter.rest()].join("\n");
    },
    async end(how) {
      if (how === "kill") kill();
      else child.closeStdin();
      await patiently(gone);
    },
  };
}
