import { misspeltGroups } from "../policy/cedar/misspelt_groups.ts";
import { ToolCladError } from "../core/errors.ts";
import type { Operation } from "../manifest/contract.ts";
import { formatProblem } from "../core/problems.ts";
import { counted, quoted, suggestion } from "../core/text.ts";
import { checkPolicies } from "../policy/cedar/check.ts";
import { type PolicyFolder, readPolicyFiles } from "../policy/cedar/files.ts";
import { generatePolicies } from "../policy/cedar/generate.ts";
import { cedarSchema } from "../policy/cedar/schema.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { openCliToolbox, OPERATOR_FLAGS, projectOf, TOOLS_FLAG } from "./operator.ts";
import { paint, print, printError, printJson, warn } from "./print.ts";

type Action = (
  input: Input,
  operations: readonly Operation[],
  folder: PolicyFolder | undefined,
) => number | Promise<number>;

const generate: Action = (input, operations) => {
  const policies = generatePolicies(operations);
  if (input.json) printJson({ policies });
  else print(policies);
  return EXIT.ok;
};

const schema: Action = (input, operations) => {
  const { text, warnings } = cedarSchema(operations);
  if (input.json) printJson({ schema: text, warnings });
  else {
    warnings.forEach(warn);
    print(text);
  }
  return EXIT.ok;
};

const check: Action = async (input, operations, folder) => {
  const files = folder ? readPolicyFiles(folder) : [];
  if (files.length === 0) {
    const message = "there is no policies/*.cedar to check; name a folder with --policies DIR";
    throw new ToolCladError("not_found", message);
  }
  const report = await checkPolicies(files, operations);
  report.warnings.push(
    ...misspeltGroups(files, projectOf(input).config).map((message) => ({ message })),
  );
  const ok = report.errors.length === 0;
  if (input.json) printJson({ ok, ...report });
  else {
    report.warnings.forEach(warn);
    report.errors.map(formatProblem).forEach(printError);
    const count = report.policies.length;
    if (ok) print(`${paint("green", "OK")}: ${counted(count, "policy", "policies")}`);
  }
  return ok ? EXIT.ok : EXIT.refused;
};

const ACTIONS = new Map(Object.entries({ generate, schema, check }));

const command: Command = {
  usage: [
    "policy generate [--tools DIR]",
    "policy schema [--tools DIR]",
    "policy check [--tools DIR] [--policies DIR]",
  ],
  description: "Prints Cedar policies made from the tools' risk tiers, prints the Cedar schema " +
    "of the tools, or validates the project's policies against that schema.",
  flags: { ...TOOLS_FLAG, policies: OPERATOR_FLAGS.policies! },
  examples: ["toolclad policy generate > policies/tools.cedar", "toolclad policy check"],
  async run(input) {
    const [name = "", extra] = [...input.positionals, ...input.rest];
    const action = ACTIONS.get(name);
    if (!action) {
      const hint = suggestion(name, ACTIONS.keys());
      throw usageError(`policy needs generate, schema or check${hint ? `; ${hint}` : ""}`);
    }
    if (extra !== undefined) {
      throw usageError(`unexpected ${quoted(extra)}: name folders with --tools or --policies`);
    }
    const toolbox = await openCliToolbox(input);
    try {
      const folder = toolbox.snapshot().policyFolder;
      // With a tool missing, each of the three answers would be wrong. Broken policies are for
      // `check` to report, and the other two help to mend them.
      const failure = toolbox.failures().find(({ file }) => file !== folder?.dir);
      if (failure) throw failure.error;
      const operations = [...toolbox.snapshot().operations.values()];
      return await action(input, operations, folder);
    } finally {
      await toolbox.close();
    }
  },
};

export default command;
