/** `toolclad test --cases` and `--record`. */
import { CASES_SUFFIX, casesFileOf, manifestOf } from "../authoring/cases/read.ts";
import { recordCase } from "../authoring/cases/record.ts";
import { type CaseResult, runCases } from "../authoring/cases/run.ts";
import { ToolCladError } from "../core/errors.ts";
import { formatProblem } from "../core/problems.ts";
import { counted, visible, visibleLines } from "../core/text.ts";
import type { Operation } from "../manifest/contract.ts";
import { asRefusal } from "../platform/as_refusal.ts";
import { platform } from "../platform/mod.ts";
import { dirname, join, relative } from "../platform/path.ts";
import { findManifests, toolsFolder } from "../project/manifest_files.ts";
import type { Snapshot } from "../project/snapshot.ts";
import { readManifest } from "../toolbox/load_file.ts";
import { callArgs } from "./call_args.ts";
import { EXIT, type Input } from "./command.ts";
import { errorJson, paint, print, printJson } from "./print.ts";
import { loadTarget } from "./target.ts";

/** A file of cases, and the one command to test in it, if only one. */
interface Wanted {
  readonly file: string;
  readonly command?: string | undefined;
}

interface Report {
  readonly file: string;
  readonly cases: readonly CaseResult[];
  readonly error?: ToolCladError;
}

const shown = (file: string): string => relative(platform.cwd(), file);

/** Found by their own names, so that one whose manifest was renamed fails and is not passed over. */
function inFolder(path: string): Wanted[] {
  const top = toolsFolder(path);
  const folders = new Set([top, ...findManifests(top, undefined).map(({ file }) => dirname(file))]);
  const files = [...folders].flatMap((dir) =>
    platform.files.list(dir)
      .filter(({ name }) => name.endsWith(CASES_SUFFIX) && !name.startsWith("."))
      .map(({ name }) => join(dir, name))
  );
  return files.sort().map((file) => ({ file: shown(file) }));
}

async function wantedBy(word: string, input: Input): Promise<Wanted[]> {
  if (word.endsWith(CASES_SUFFIX)) return [{ file: word }];
  if (word.endsWith(".toml")) return [{ file: casesFileOf(word) }];
  const isFolder = /[/\\]/.test(word) || platform.files.stat(word)?.kind === "dir";
  if (isFolder) return inFolder(word);
  const { contract, command } = await loadTarget({ ...input, positionals: [word], rest: [] });
  return [{ file: shown(casesFileOf(contract.source.file!)), command: command?.subCommand }];
}

async function reportOn({ file, command }: Wanted, { signal }: Input): Promise<Report> {
  try {
    const { contract } = readManifest(manifestOf(file));
    return { file, cases: await runCases(file, contract, { command, signal }) };
  } catch (thrown) {
    if (signal.aborted) throw thrown;
    return { file, cases: [], error: asRefusal(thrown) };
  }
}

function show({ file, cases, error }: Report): void {
  const failures = cases.filter(({ ok }) => !ok);
  const verdict = error || failures.length > 0 ? paint("red", "FAILED") : paint("green", "OK");
  platform.writeStdout(`${visible(file)}  ${verdict}  (${counted(cases.length, "case")})\n`);
  if (error) print(error.message.replace(/^/gm, "  "));
  for (const { name, problems } of failures) {
    const details = problems.map((problem) => formatProblem({ ...problem, excerpt: undefined }));
    print(`  ${visible(name)}\n${visibleLines(details.join("\n")).replace(/^/gm, "    ")}`);
  }
}

export async function testCases(input: Input): Promise<number> {
  const words = [...input.positionals, ...input.rest];
  const wanted = words.length > 0 ? [] : inFolder(input.text("tools") ?? "tools");
  for (const word of words) wanted.push(...await wantedBy(word, input));
  const reports: Report[] = [];
  for (const one of wanted) {
    reports.push(await reportOn(one, input));
    if (!input.json) show(reports.at(-1)!);
  }
  const cases = reports.flatMap((report) => report.cases);
  const broken = reports.filter(({ error }) => error).length;
  if (cases.length + broken === 0) {
    const fix = `write NAME${CASES_SUFFIX} beside a manifest, or draft one with test --record`;
    throw new ToolCladError("not_found", `there is no case to run: ${fix}`);
  }
  const passed = cases.filter(({ ok }) => ok).length;
  const failed = cases.length - passed + broken;
  if (input.json) {
    const files = reports.map((r) => ({ ...r, error: r.error && errorJson(r.error) }));
    printJson({ ok: failed === 0, passed, failed, files });
  } else print(`\n${passed} passed, ${failed} failed`);
  return failed === 0 ? EXIT.ok : EXIT.refused;
}

export async function record(
  input: Input,
  operation: Operation,
  snapshot: Snapshot,
): Promise<number> {
  const { file, ...recorded } = await recordCase(
    operation,
    await callArgs(input, operation),
    snapshot,
    {
      approve: input.has("approve"),
      principal: input.text("principal"),
      signal: input.signal,
    },
  );
  if (input.json) printJson({ file: shown(file), ...recorded });
  else {
    print(
      `added '${recorded.name}' (${recorded.outcome}) to ${shown(file)}\n` +
        "Check that its results are right, and that it holds nothing private.",
    );
  }
  return EXIT.ok;
}
