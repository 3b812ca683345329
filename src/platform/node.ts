import fs from "node:fs";
import { isatty } from "node:tty";
import { plainBytes } from "./bytes.ts";
import type { Platform } from "./interface.ts";
import { cryptography } from "./node_crypto.ts";
import { attempt } from "./node_errors.ts";
import { files } from "./node_files.ts";
import { kill, spawn } from "./node_spawn.ts";
import { createStdio } from "./stdio.ts";
import { tempDirFrom } from "./temp_dir.ts";
import { startTimer } from "./timer.ts";

const DESCRIPTORS = { stdin: 0, stdout: 1, stderr: 2 };
const os = process.platform === "win32" ? "windows" : process.platform;

function env(name: string): string | undefined {
  return Object.hasOwn(process.env, name) ? process.env[name] : undefined;
}

function read(): Promise<Uint8Array | undefined> {
  const { stdin } = process;
  if (stdin.readableEnded || stdin.destroyed) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const end = (): void => settle();
    function settle(chunk?: Uint8Array): void {
      stdin.pause().off("data", settle).off("end", end).off("error", end);
      // A paused pipe reads ahead, which would keep the process alive. A file has no `unref`.
      stdin.unref?.();
      resolve(chunk && plainBytes(chunk));
    }
    stdin.ref?.();
    stdin.on("data", settle).on("end", end).on("error", end).resume();
  });
}

const stdio = createStdio({
  write: (stream, bytes) => fs.writeSync(DESCRIPTORS[stream], bytes),
  read,
  exit: (code) => process.exit(code),
  listen(signal, handler) {
    process.on(signal, handler);
    return () => void process.off(signal, handler);
  },
});

export const platform: Platform = {
  runtime: `node ${process.versions.node}`,
  os: os === "linux" || os === "darwin" || os === "windows" ? os : "other",
  pid: process.pid,
  args: process.argv.slice(2),
  selfCommand: () => [process.execPath, files.realPath(process.argv[1]!)],
  uid: () => process.getuid?.(),
  cwd: () => attempt(".", () => process.cwd()),
  tempDir: () => tempDirFrom(env),
  env,
  ...stdio,
  isTerminal: (stream) => isatty(DESCRIPTORS[stream]),
  files,
  spawn,
  kill,
  startTimer,
  resolveHost: async (host) => (await import("./dns.ts")).resolveHost(host),
  resolveTxt: async (name) => (await import("./dns.ts")).resolveTxt(name),
  fetch: async (url, options) =>
    (await import("./node_fetch.ts")).nodeFetch(platform, url, options),
  ...cryptography,
  async keepMemorySmall() {
    const { setFlagsFromString } = await import("node:v8");
    // Node forks to start a program, in time that grows with its memory, and optimising Cedar's
    // WebAssembly would hold some 50 MB.
    setFlagsFromString("--no-wasm-dynamic-tiering");
    setFlagsFromString("--no-wasm-tier-up");
  },
};
