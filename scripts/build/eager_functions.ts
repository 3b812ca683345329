/**
 * Deno caches a module's compiled code before running it, when V8 has not yet compiled any of its
 * functions. V8 does compile a function in parentheses at once. So the build puts parentheses
 * around those that one real run calls, and they are in the cache too.
 */
import type { Metafile } from "esbuild";
import { basename, dirname, join } from "node:path";
import { hotOutputs } from "./hot_path.ts";
import { rehearse } from "./plain_run.ts";

/** Where a function is in its file, and how often it was called. */
interface Range {
  readonly startOffset: number;
  readonly endOffset: number;
  readonly count: number;
}

interface Coverage {
  readonly url: string;
  readonly functions: { ranges: Range[] }[];
}

const DECLARATION = /^(?:async )?function(?: |\* ?)([\w$]+)\(/;
const ARROW = /^(?:async ?)?(?:[\w$]+=>|\()/;

/** The functions of each file, by its name, in the order that they start. */
async function functionsOf(cli: string): Promise<Map<string, Range[]>> {
  const dir = Deno.makeTempDirSync({ prefix: "toolclad-coverage-" });
  await rehearse([Deno.execPath(), "run", "-A", "--no-config", `--coverage=${dir}`, cli]);
  const reports = [...Deno.readDirSync(dir)]
    .map(({ name }) => join(dir, name))
    .filter((path) => path.endsWith(".json"))
    .sort((a, b) => Number(Deno.statSync(a).mtime) - Number(Deno.statSync(b).mtime))
    .map((path): Coverage => JSON.parse(Deno.readTextFileSync(path)));
  Deno.removeSync(dir, { recursive: true });
  // The later run's report replaces the earlier one's. A report's first function is the file itself.
  return new Map(reports.map(({ url, functions }) => [
    basename(url),
    functions.slice(1).map(({ ranges }) => ranges[0]!).sort((a, b) =>
      a.startOffset - b.startOffset
    ),
  ]));
}

function withParentheses(code: string, functions: Range[]): string {
  const letters = code.split("");
  const declarations: [name: string, start: number, end: number][] = [];
  let outerEnd = 0;
  for (const { startOffset: start, endOffset: end, count } of functions) {
    const isStatement = start >= outerEnd && /[;}\n]/.test(code[start - 1] ?? ";");
    outerEnd = Math.max(outerEnd, end);
    if (count === 0) continue;
    const text = code.slice(start, end);
    const name = isStatement && DECLARATION.exec(text)?.[1];
    if (name) declarations.push([name, start, end]);
    else if (!ARROW.test(text)) continue;
    letters[start] = `(${letters[start]}`;
    letters[end - 1] += ")";
  }
  // In parentheses a declaration is no longer hoisted, so it moves to the top.
  const hoisted = declarations.map(([name, start, end]) => {
    const text = letters.slice(start, end).join("");
    letters.fill("", start, end);
    return `var ${name}=${text};`;
  });
  return hoisted.join("") + letters.join("");
}

/** If the run fails, fewer functions are marked, and the bundle is merely slower. */
export async function compileEagerly(cli: string, metafile: Metafile): Promise<void> {
  const functions = await functionsOf(Deno.realPathSync(cli));
  for (const name of hotOutputs(metafile).map((path) => basename(path))) {
    const file = join(dirname(cli), name);
    const marked = withParentheses(Deno.readTextFileSync(file), functions.get(name) ?? []);
    Deno.writeTextFileSync(file, marked);
  }
}
