/**
 * Runs test files side by side. Each gets a process of its own, because tests set environment
 * variables, which the threads of `deno test --parallel` would share.
 */
import { join, relative } from "node:path";
import { inRepo } from "../build/repo.ts";

export interface TestFile {
  readonly path: string;
  /** The build that it is run against, for the report. */
  readonly build?: string;
  readonly env?: Record<string, string>;
}

interface Counts {
  passed: number;
  failed: number;
  ignored: number;
}

/** Tests wait about as long as they compute. */
const JOBS = Number(Deno.env.get("DENO_JOBS")) || Math.min(2 * navigator.hardwareConcurrency, 12);
const HUNG_AFTER_MS = 15 * 60_000;
/** `deno task` has installed the packages. Each process would otherwise lock and check them. */
const INSTALLED = ["--node-modules-dir=manual", "--no-lock"];
const FLAGS = ["-A", "--no-check", "--unstable-lazy-dynamic-imports", ...INSTALLED];
/** The folders with the longest files start first, so that none is left to run alone at the end. */
const LONGEST = /^tests\/(?:builds|packs|replicas|stress|catalogue|e2e)\//;
const CLOSING_LINE = /^(?:ok|FAILED) \| \d+ passed.*$/m;

/** The test files at or beneath a path of the checkout. */
export function testFilesIn(path: string): string[] {
  if (Deno.statSync(inRepo(path)).isFile) return [relative(inRepo(), inRepo(path))];
  return [...Deno.readDirSync(inRepo(path))]
    .filter(({ name, isDirectory }) => isDirectory || name.endsWith("_test.ts"))
    .flatMap(({ name }) => testFilesIn(join(path, name))).sort();
}

/** The output goes to a file: a process that a test leaves behind would hold a pipe open. */
async function run({ path, env = {} }: TestFile, flags: string[]): Promise<[boolean, string]> {
  const log = Deno.makeTempFileSync({ prefix: "toolclad-log-" });
  const test = [Deno.execPath(), "test", ...FLAGS, ...flags, path];
  const child = new Deno.Command("/bin/sh", {
    args: ["-c", 'exec "$@" >"$0" 2>&1', log, ...test],
    cwd: inRepo(),
    env: { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", ...env },
    stdin: "null",
  }).spawn();
  const watchdog = setTimeout(() => child.kill("SIGKILL"), HUNG_AFTER_MS);
  const { success, signal } = await child.status;
  clearTimeout(watchdog);
  const output = Deno.readTextFileSync(log) + (signal ? `\nended by ${signal}\n` : "");
  Deno.removeSync(log);
  return [success, output];
}

/** A file that fails, or never reports, counts as one failure at least. */
function countsOf(success: boolean, output: string): Counts {
  const closing = CLOSING_LINE.exec(output)?.[0] ?? "";
  const count = (word: string): number => Number(RegExp(`(\\d+) ${word}`).exec(closing)?.[1] ?? 0);
  const failed = Math.max(count("failed"), success && closing ? 0 : 1);
  return { passed: count("passed"), failed, ignored: count("ignored") };
}

const inWords = ({ passed, failed, ignored }: Counts): string =>
  `${passed} passed | ${failed} failed${ignored ? ` | ${ignored} ignored` : ""}`;
const since = (start: number): string => `${Math.round((performance.now() - start) / 1000)}s`;

function show(output: string, lines: RegExp): void {
  for (const line of output.replace(CLOSING_LINE, "").match(lines) ?? []) {
    console.log(`    ${line}`);
  }
}

/**
 * Prints a line for each file, and closes with the totals as `deno test` would. The output of failed
 * files comes just before them, where a shortened log still has it.
 */
export async function runTestFiles(files: TestFile[], flags: string[] = []): Promise<boolean> {
  const queue = files.toSorted((a, b) => +LONGEST.test(b.path) - +LONGEST.test(a.path));
  const total: Counts = { passed: 0, failed: 0, ignored: 0 };
  const failures = new Map<string, string>();
  const began = performance.now();
  const work = async (): Promise<void> => {
    for (let file; (file = queue.shift());) {
      const start = performance.now();
      const [success, output] = await run(file, flags);
      const counts = countsOf(success, output);
      for (const key of ["passed", "failed", "ignored"] as const) total[key] += counts[key];
      const name = file.build ? `${file.path} on ${file.build}` : file.path;
      console.log(`${name} ... ${inWords(counts)} (${since(start)})`);
      if (counts.failed > 0) failures.set(name, output);
      else show(output, /^.* \.\.\. ignored.*/gm);
    }
  };
  await Promise.all(Array.from({ length: JOBS }, work));
  for (const [name, output] of failures) {
    console.log(`\n${name}:`);
    show(output, /^.+/gm);
  }
  for (const name of failures.keys()) console.log(`failed: ${name}`);
  const ok = failures.size === 0;
  console.log(`\n${ok ? "ok" : "FAILED"} | ${inWords(total)} (${since(began)})`);
  return ok;
}
