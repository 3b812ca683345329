import { type ErrorCode, type Problem, ToolCladError } from "./errors.ts";
import { visible, visibleLines } from "./text.ts";

const MOST_SHOWN = 50;

/** A problem as a compiler would show it: the rule, the place, the line and the fix. */
export function formatProblem({ message, help, file, line, excerpt }: Problem): string {
  const lines = [visibleLines(message)];
  if (file !== undefined) lines.push(`  --> ${visible(file)}${line ? `:${line}` : ""}`);
  else if (line) lines.push(`  --> line ${line}`);
  if (excerpt) lines.push(`   | ${visible(excerpt.replaceAll("\t", " ").slice(0, 160))}`);
  if (help) lines.push(`  help: ${visibleLines(help)}`);
  return lines.join("\n");
}

/** One refusal that carries all of these problems. */
export function refusal(code: ErrorCode, problems: readonly Problem[]): ToolCladError {
  const parts = problems.slice(0, MOST_SHOWN).map(formatProblem);
  if (problems.length > MOST_SHOWN) parts.push(`and ${problems.length - MOST_SHOWN} more`);
  if (problems.length > 1) parts.unshift(`${problems.length} problems:`);
  return new ToolCladError(code, parts.join("\n"), problems);
}
