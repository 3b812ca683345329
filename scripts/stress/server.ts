/** A real `serve --http` on loopback. */
import { command, type Project } from "../bench/workspace.ts";

export interface LogLine {
  readonly event: string;
  readonly url?: string;
  readonly runtime?: string;
  readonly message?: string;
}

export interface Server {
  readonly url: string;
  readonly pid: number;
  /** The newest line of its log for each event. */
  readonly logged: ReadonlyMap<string, LogLine>;
  /** Lines of its log that no run should cause. */
  readonly complaints: readonly string[];
  /** Sends SIGTERM, and SIGKILL if that is not enough. Says whether it ended by itself. */
  stop(): Promise<boolean>;
  kill(): Promise<void>;
}

export interface ServerOptions {
  readonly flags?: readonly string[];
  readonly port?: number;
  /** A program that sets limits, and then becomes the server. */
  readonly wrapper?: readonly string[];
  readonly onReload?: () => void;
}

const STOP_MS = 30_000;
const EXIT_ON_SIGTERM = 143;

export async function startServer(
  project: Project,
  cli: string[],
  { flags = [], port = 0, wrapper = [], onReload }: ServerOptions,
): Promise<Server> {
  const argv = [...wrapper, ...cli, "serve", "--http", `${port}`, ...flags];
  const child = command(project, argv, { stdin: "null", stdout: "null", stderr: "piped" }).spawn();
  const complaints: string[] = [];
  const logged = new Map<string, LogLine>();
  const ready = Promise.withResolvers<string>();

  async function readLog(): Promise<void> {
    let rest = "";
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop()!;
      for (const line of lines) {
        const entry: LogLine | undefined = line.startsWith("{") ? JSON.parse(line) : undefined;
        if (entry) logged.set(entry.event, entry);
        if (!entry || ["internal_error", "upkeep_failed"].includes(entry.event)) {
          complaints.push(line);
        } else if (entry.event === "ready") ready.resolve(entry.url!);
        else if (entry.event === "reloaded") onReload?.();
      }
    }
    ready.reject(new Error(`the server did not start: ${complaints.join("\n")}`));
  }

  const ended = Promise.all([child.status, readLog()]);
  function signal(name: Deno.Signal): void {
    try {
      child.kill(name);
    } catch { /* It has ended already. */ }
  }
  return {
    url: await ready.promise,
    pid: child.pid,
    logged,
    complaints,
    async kill() {
      signal("SIGKILL");
      await ended;
    },
    async stop() {
      signal("SIGTERM");
      const timer = setTimeout(() => signal("SIGKILL"), STOP_MS);
      const [status] = await ended.finally(() => clearTimeout(timer));
      return status.signal === null && status.code === EXIT_ON_SIGTERM;
    },
  };
}
