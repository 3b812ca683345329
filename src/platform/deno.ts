import { attempt } from "./deno_errors.ts";
import { files } from "./deno_files.ts";
import { kill, spawn } from "./deno_spawn.ts";
import { startTimer } from "./deno_timer.ts";
import type { Platform } from "./interface.ts";
import { hashesInSteps, hashInSteps } from "./pace.ts";
import { batchedRandomHex } from "./random.ts";
import { bytesToHex, smallSha256 } from "./small_hash.ts";
import { createStdio } from "./stdio.ts";
import { tempDirFrom } from "./temp_dir.ts";

/** Beneath this size, the trip to WebCrypto's thread costs more than hashing here. */
const WEB_CRYPTO_BYTES = 4096;
const { os } = Deno.build;

function env(name: string): string | undefined {
  // Deno throws for names that no variable can have.
  return /^$|[=\0]/.test(name) ? undefined : attempt(name, () => Deno.env.get(name));
}

function selfCommand(): string[] {
  const executable = attempt("deno", () => Deno.execPath());
  // The old runtime does not say whether it is a compiled program.
  if (Deno.build.standalone ?? !executable.endsWith("/deno")) return [executable];
  const main = attempt("deno", () => Deno.mainModule);
  if (!main.startsWith("file:")) return [executable, "run", "-A", "-q", main];
  const path = decodeURIComponent(new URL(main).pathname);
  return [executable, "run", "-A", "-q", os === "windows" ? path.slice(1) : path];
}

const stdio = createStdio({
  write: (stream, bytes) => Deno[stream].writeSync(bytes),
  async read() {
    const buffer = new Uint8Array(65536);
    const count = await Deno.stdin.read(buffer);
    return count === null ? undefined : buffer.slice(0, count);
  },
  exit: (code) => Deno.exit(code),
  listen(signal, handler) {
    if (os === "windows" && signal !== "SIGINT") return () => {};
    Deno.addSignalListener(signal, handler);
    return () => Deno.removeSignalListener(signal, handler);
  },
});

export const platform: Platform = {
  runtime: `deno ${Deno.version.deno}`,
  os: os === "linux" || os === "darwin" || os === "windows" ? os : "other",
  pid: Deno.pid,
  args: Deno.args,
  selfCommand,
  uid: () => attempt("uid", () => Deno.uid() ?? undefined),
  cwd: () => attempt(".", () => Deno.cwd()),
  tempDir: () => tempDirFrom(env),
  env,
  ...stdio,
  isTerminal: (stream) => Deno[stream].isTerminal(),
  files,
  spawn,
  kill,
  startTimer,
  resolveHost: async (host) => (await import("./dns.ts")).resolveHost(host),
  resolveTxt: async (name) => (await import("./dns.ts")).resolveTxt(name),
  fetch: async (url, options) =>
    (await import("./deno_fetch.ts")).denoFetch(platform, url, options),
  sha256: smallSha256,
  async sha256Async(data) {
    if (data.length < WEB_CRYPTO_BYTES) return smallSha256(data);
    if (hashesInSteps(data)) {
      return await hashInSteps(platform.nodeCrypto().createHash("sha256"), data);
    }
    return bytesToHex(new Uint8Array(await crypto.subtle.digest("SHA-256", data as BufferSource)));
  },
  randomHex: batchedRandomHex((bytes) => bytesToHex(crypto.getRandomValues(new Uint8Array(bytes)))),
  nodeCrypto: () => process.getBuiltinModule("node:crypto"),
};
