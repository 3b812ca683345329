/** Runs the cases beside a manifest. */
import { type Problem, ToolCladError } from "../../core/errors.ts";
import { problemMaker } from "../../core/toml/findings.ts";
import type { Contract } from "../../manifest/contract.ts";
import { readSource } from "../../project/files.ts";
import { differences } from "./compare.ts";
import { play } from "./play.ts";
import { operationFor, parseCases } from "./read.ts";

export interface CaseResult {
  readonly name: string;
  readonly ok: boolean;
  readonly problems: readonly Problem[];
}

/** With `command`, only the cases of that command. */
export async function runCases(
  file: string,
  contract: Contract,
  { command, signal }: { command?: string | undefined; signal?: AbortSignal | undefined } = {},
): Promise<CaseResult[]> {
  const source = readSource(file, "invalid_manifest");
  const problem = problemMaker(source);
  const results: CaseResult[] = [];
  for (const [index, test] of parseCases(source, contract).entries()) {
    if (signal?.aborted) throw new ToolCladError("cancelled", "the cases were cancelled");
    if (command !== undefined && test.command !== command) continue;
    const problems = differences(test, await play(test, operationFor(test, contract)!))
      .map(({ key, message }) => problem(["case", `${index}`, key], message));
    results.push({ name: test.name, ok: problems.length === 0, problems });
  }
  return results;
}
