/** Warnings about manifests that load but are likely wrong. */
import type { Problem } from "../../core/errors.ts";
import { problemMaker } from "../../core/toml/findings.ts";
import { type Contract, partsOf } from "../../manifest/contract.ts";
import {
  ignoredPattern,
  secretAsArgument,
  undescribedArgument,
  unusedArgument,
} from "./arguments.ts";
import { danglingFlag, misplacedEndOfOptions } from "./argv.ts";
import { farShell } from "./far_shell.ts";
import { longName } from "./long_name.ts";
import { secondStatement } from "./second_statement.ts";
import { impossibleComparison, placeholderInMapping } from "./splices.ts";
import type { Rule, Subject } from "./subject.ts";
import {
  ignoredBlockInternal,
  stringAsHost,
  stringAsPath,
  undeclaredEgress,
  unrootedPath,
  unscopedTarget,
} from "./targets.ts";

/** The rules by their names, which never change. */
export const RULES: Readonly<Record<string, Rule>> = {
  "unscoped-target": unscopedTarget,
  "undeclared-egress": undeclaredEgress,
  "string-as-host": stringAsHost,
  "string-as-path": stringAsPath,
  "unrooted-path": unrootedPath,
  "dangling-flag": danglingFlag,
  "misplaced-end-of-options": misplacedEndOfOptions,
  "unused-argument": unusedArgument,
  "undescribed-argument": undescribedArgument,
  "secret-as-argument": secretAsArgument,
  "ignored-pattern": ignoredPattern,
  "far-shell": farShell,
  "second-statement": secondStatement,
  "ignored-block-internal": ignoredBlockInternal,
  "impossible-comparison": impossibleComparison,
  "placeholder-in-mapping": placeholderInMapping,
  "long-name": longName,
};

export interface LintWarning extends Problem {
  readonly rule: string;
}

/** The warnings in the order of the file. Each message ends with its rule's name. */
export function lint({ contract: whole, config }: Subject): LintWarning[] {
  const problem = problemMaker(whole.source);
  // What several commands inherit is reported once, where it was written.
  const warnings = new Map<string, LintWarning>();
  const apply = (rule: string, contract: Contract): void =>
    RULES[rule]!({ contract, config }, (path, message, help) => {
      const at = contract.parent?.place(path) ?? path;
      const warning = { rule, ...problem(at, `${message} [${rule}]`, help) };
      warnings.set(`${warning.key}\n${warning.message}`, warning);
    });
  for (const part of partsOf(whole)) Object.keys(RULES).forEach((rule) => apply(rule, part));
  if (whole.commands) apply("unused-argument", whole);
  return [...warnings.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
