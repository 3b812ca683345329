/** Writes the single binary, its SHA-256 sum and the bundled licences. */
import { createHash } from "node:crypto";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BINARY_MARK, WORKER_FLAG } from "../src/platform/worker.ts";
import { bundle } from "./build/bundle.ts";
import { licences } from "./build/licences.ts";
import { ensureOldDeno, OLD_FLAGS, OLD_VERSION } from "./build/old_deno.ts";
import { fail, inRepo, succeeds } from "./build/repo.ts";

const USAGE = "usage: deno task compile [--offline | --target TRIPLE] [--out DIR]";

function readFlags(): { offline?: boolean; target?: string; out?: string } {
  const text = { type: "string" } as const;
  try {
    return parseArgs({ options: { offline: { type: "boolean" }, target: text, out: text } }).values;
  } catch {
    fail(USAGE);
  }
}

/** Covers every binary in the folder, so that builds for several targets can share it. */
function writeSums(dir: string): void {
  const lines = [...Deno.readDirSync(dir)]
    .filter(({ name, isFile }) => isFile && /^toolclad(-|$)/.test(name))
    .map(({ name }) => name).sort()
    .map((name) => {
      const sum = createHash("sha256").update(Deno.readFileSync(join(dir, name))).digest("hex");
      return `${sum}  ${name}\n`;
    });
  Deno.writeTextFileSync(join(dir, "SHA256SUMS"), lines.join(""));
}

const { offline, target, out } = readFlags();
if (offline && target) fail("--offline builds only for this machine, so it takes no --target");

const deno = offline ? await ensureOldDeno() : Deno.execPath();
if (offline) {
  console.error(`Warning: the runtime is Deno ${OLD_VERSION}, which gets no security fixes`);
}
const dir = out ? resolve(out) : inRepo("dist");
const name = target ? `toolclad-${target}${target.includes("windows") ? ".exe" : ""}` : "toolclad";
// Outside the checkout, or Deno would embed node_modules.
const stage = Deno.makeTempDirSync({ prefix: "toolclad-compile-" });
const { metafile } = await bundle("deno", stage);
// The binary has no runtime beside it, so it is its own parse worker.
const entry = join(stage, "binary.js");
Deno.writeTextFileSync(
  entry,
  `globalThis[Symbol.for("${BINARY_MARK}")] = true;
  await import(String(Deno.args[0] === "${WORKER_FLAG}" ? "./parse_worker.js" : "./cli.js"));`,
);
Deno.mkdirSync(dir, { recursive: true });

const compiled = await succeeds([
  deno,
  ...["compile", "--quiet", "--allow-all", "--no-check", "--no-config", "--no-lock"],
  ...(offline ? OLD_FLAGS : []),
  ...(target ? ["--target", target] : []),
  ...[...Deno.readDirSync(stage)].flatMap((file) => ["--include", join(stage, file.name)]),
  ...["--output", join(dir, name), entry],
], { cwd: stage, env: offline ? { DENORT_BIN: deno } : {} });
Deno.removeSync(stage, { recursive: true });
if (!compiled) {
  fail(
    `deno compile failed${offline ? "" : "; if it could not download its runtime, try --offline"}`,
  );
}

// The old Deno leaves its output writable by everyone.
if (offline) Deno.chmodSync(join(dir, name), 0o755);

const runtime = "\nThe binary also contains Deno (MIT): https://github.com/denoland/deno\n";
Deno.copyFileSync(inRepo("LICENSE"), join(dir, "LICENSE"));
Deno.writeTextFileSync(join(dir, "THIRD_PARTY_LICENSES"), licences(metafile) + runtime);
writeSums(dir);
console.log(join(dir, name));
