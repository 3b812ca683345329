/** The results, as JSON or as Markdown. */
import { cpus, loadavg, release, totalmem, type } from "node:os";
import type { Figure } from "./row.ts";

export interface Result extends Figure {
  readonly row: string;
  readonly runtime: string;
  readonly ratio: number;
  readonly met: boolean;
}

export function judge(row: string, runtime: string, figure: Figure): Result {
  const ratio = figure.measured / figure.base;
  return { row, runtime, ...figure, ratio, met: ratio <= figure.target };
}

export function describeMachine(): string {
  const memory = Math.round(totalmem() / 2 ** 30);
  return `${navigator.hardwareConcurrency} cores of ${cpus()[0]?.model}, ${memory} GiB, ` +
    `${type()} ${release()}, load ${loadavg()[0]!.toFixed(1)} at the start`;
}

const rounded = (value: number): number => Number(value.toPrecision(3));

/** A target of a hundredth or less reads better as a percentage. */
function asRatio(ratio: number, target: number): string {
  return target <= 0.01 ? `${rounded(ratio * 100)}%` : `${Number(ratio.toFixed(2))}×`;
}

function cell(result: Result | undefined): string {
  if (!result) return "";
  const { ratio, target, met, measured, base, unit } = result;
  return `${asRatio(ratio, target)} ${met ? "met" : "**missed**"} ` +
    `(${rounded(measured)} / ${rounded(base)} ${unit})`;
}

const titled = (runtime: string): string => runtime[0]!.toUpperCase() + runtime.slice(1);

/** The first runtime's target, and then any that differs from it. */
function targetsOf([first, ...others]: Result[]): string {
  const text = ({ target }: Result): string => `≤ ${asRatio(target, target)}`;
  const differing = others.filter(({ target }) => target !== first!.target);
  return [text(first!), ...differing.map((one) => `${titled(one.runtime)} ${text(one)}`)]
    .join(", ");
}

function table(results: readonly Result[]): string {
  const runtimes = [...new Set(results.map(({ runtime }) => runtime))];
  const lines = [...Map.groupBy(results, ({ work, baseline }) => work + baseline).values()]
    .map((same) => {
      const { work, baseline } = same[0]!;
      const cells = runtimes.map((name) => cell(same.find(({ runtime }) => runtime === name)));
      return [work, baseline, targetsOf(same), ...cells];
    });
  const header = ["Work", "Baseline", "Target", ...runtimes.map(titled)];
  return [header, header.map(() => "---"), ...lines]
    .map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** The last section of docs/reference/performance.md. `sections` has the rows under each heading. */
export function resultsSection(
  results: readonly Result[],
  sections: Record<string, object>,
  machine: string,
  versions: Record<string, string>,
): string {
  const builds = Object.entries(versions).map(([name, version]) => `- ${titled(name)}: ${version}`);
  const tables = Object.entries(sections).flatMap(([heading, rows]) => {
    const own = results.filter(({ row }) => row in rows);
    return own.length > 0 ? [`### ${heading}`, table(own)] : [];
  });
  return ["## Results", `The machine had ${machine}.`, builds.join("\n"), ...tables].join("\n\n");
}
