/** Chromium as a guarded process, spoken to over a pipe. */
import { untilAborted } from "../../core/async.ts";
import type { Table } from "../../core/data.ts";
import { utf8 } from "../../core/encoding.ts";
import { ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import { proxyOnly } from "../../egress/reach.ts";
import { platform } from "../../platform/mod.ts";
import { join } from "../../platform/path.ts";
import type { Launch } from "../../process/launch.ts";
import { findProgram } from "../../process/program.ts";
import { startProcess } from "../../process/start.ts";
import { messageReader } from "./messages.ts";
import { installedBrowser } from "./program.ts";
import { type Browser, connect, type ConnectionTransport } from "./puppeteer.ts";
import { FLAGS, preferences } from "./settings.ts";

/** What Chromium and its distributions' launchers read, beyond what any program does. */
const SYSTEM_PATHS = ["/etc/chromium", "/etc/chromium.d", "/etc/fonts", "/opt/google/chrome"];
/** Chromium wants its pipe on descriptors 3 and 4, which not every runtime can hand over. */
const MOVE_PIPE = 'exec "$@" 3<&0 4>&1 </dev/null >&2';
const OWN_SANDBOX_FAILED = /No usable sandbox|SUID sandbox|Failed to move to new namespace/;

export interface Chromium {
  readonly browser: Browser;
  /** Settles, with the reason, when the process has ended. */
  readonly ended: Promise<string>;
  stop(): Promise<void>;
}

export interface ChromiumOptions {
  readonly launch: Launch;
  readonly headless: boolean;
  readonly proxyPort: number;
  readonly scratchDir: string;
  readonly signal: AbortSignal;
}

function displayVariables({ launch }: ChromiumOptions): Table<string> {
  const DISPLAY = platform.env("DISPLAY");
  if (!DISPLAY || launch.confinement) {
    const why = DISPLAY ? "the sandbox hides the display" : "DISPLAY is not set";
    throw new ToolCladError("guard_unavailable", `headless = false cannot be honoured: ${why}`);
  }
  const XAUTHORITY = platform.env("XAUTHORITY") ?? join(platform.env("HOME") ?? "/", ".Xauthority");
  return { DISPLAY, XAUTHORITY };
}

function chromiumLaunch(options: ChromiumOptions): Launch {
  const { launch, headless, proxyPort, scratchDir } = options;
  const { confinement } = launch;
  if (confinement?.network === false) {
    throw new ToolCladError(
      "guard_unavailable",
      "a confined browser needs the network to reach its filtering proxy; " +
        "remove network = false from [tool.sandbox]",
    );
  }
  const program = launch.argv.length > 0
    ? launch.argv
    : [installedBrowser((name) => findProgram(name, launch) !== undefined)];
  const profile = `--user-data-dir=${join(scratchDir, "profile")}`;
  const system = SYSTEM_PATHS.filter((path) => platform.files.stat(path));
  return {
    ...launch,
    argv: [...program, ...FLAGS, profile, ...headless ? ["--headless"] : []],
    // TMPDIR is relative because Chromium makes a socket there, whose path must be short.
    env: {
      ...launch.env,
      ...!headless && displayVariables(options),
      HOME: scratchDir,
      TMPDIR: ".",
    },
    cwd: undefined,
    confinement: confinement &&
      {
        ...confinement,
        system: [...confinement.system, ...system],
        nestsSandbox: true,
        reach: confinement.reach && proxyOnly(proxyPort),
      },
  };
}

/** The line of Chromium's chatter that is most likely to say why it ended. */
function lastWords(log: string): string {
  const lines = log.split("\n").filter((line) => line.trim() && !/dbus/i.test(line));
  const line = lines.find((line) => /FATAL/.test(line) || OWN_SANDBOX_FAILED.test(line)) ??
    lines.at(-1);
  return line ? `: ${visible(line.replace(/^\[[^\]]*\] */, "").slice(0, 300))}` : "";
}

async function attempt(launch: Launch, { scratchDir, signal }: ChromiumOptions): Promise<Chromium> {
  let log = "";
  const child = await startProcess(launch, {
    scratchDir,
    stdin: "piped",
    wrap: (argv) => ({ argv: ["/bin/sh", "-c", MOVE_PIPE, "sh", ...argv], env: {} }),
    onStdout: messageReader((message) => transport.onmessage?.(message), () => {
      log = "a page sent more data than can be held";
      child.stop();
    }),
    onStderr: (chunk) => log = (log + new TextDecoder().decode(chunk)).slice(-16384),
  });
  const transport: ConnectionTransport = {
    send: (message) => void child.write(utf8(`${message}\0`)),
    close: () => child.closeStdin(),
  };
  const ended = child.drained.then(async () => {
    const { code, signal } = await child.exited;
    return `the browser ended (${signal ?? `exit code ${code}`})${lastWords(log)}`;
  });
  ended.then(() => transport.onclose?.());
  try {
    const failed = ended.then((why) => Promise.reject(new Error(why)));
    const browser = await untilAborted(Promise.race([failed, connect(transport)]), signal);
    return { browser, ended, stop: child.stop };
  } catch (thrown) {
    await child.stop();
    throw signal.aborted ? new Error(`the browser did not answer${lastWords(log)}`) : thrown;
  }
}

/** Starts Chromium with a fresh profile in `scratchDir`. On failure no process is left. */
export async function startChromium(options: ChromiumOptions): Promise<Chromium> {
  const launch = chromiumLaunch(options);
  const profile = join(options.scratchDir, "profile", "Default");
  platform.files.makeDir(profile, { recursive: true });
  platform.files.create(join(profile, "Preferences"), preferences());
  const withoutOwnSandbox = { ...launch, argv: [...launch.argv, "--no-sandbox"] };
  // Chromium's own sandbox does not start as root, nor on some hosts inside ours.
  if (platform.uid() === 0) return await attempt(withoutOwnSandbox, options);
  return await attempt(launch, options).catch((thrown) => {
    if (!launch.confinement || !OWN_SANDBOX_FAILED.test(thrown.message)) throw thrown;
    return attempt(withoutOwnSandbox, options);
  });
}
