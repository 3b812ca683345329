import { type Problem, ToolCladError } from "../core/errors.ts";
import { refusal } from "../core/problems.ts";
import { visible, visibleLines } from "../core/text.ts";
import type { Contract } from "../manifest/contract.ts";
import { portabilityProblems } from "../manifest/portability.ts";
import { asRefusal } from "../platform/as_refusal.ts";
import { platform } from "../platform/mod.ts";
import { join, relative, resolve } from "../platform/path.ts";
import { toolsFolder } from "../project/manifest_files.ts";
import type { SnapshotOptions } from "../project/snapshot.ts";
import type { Project } from "../project/types.ts";
import { loadVerified } from "../toolbox/load_file.ts";
import { readSnapshot } from "../toolbox/load_folder.ts";
import { type Command, EXIT, type Input } from "./command.ts";
import { OPERATOR_FLAGS, operatorOptions } from "./operator.ts";
import { errorJson, paint, printJson, warn } from "./print.ts";

interface Verdict {
  readonly file: string;
  readonly contract?: Contract;
  readonly project?: Project;
  readonly warnings: readonly Problem[];
  readonly error?: ToolCladError;
}

async function loadFolder(path: string, options: SnapshotOptions): Promise<Verdict[]> {
  const shown = (file: string): string => join(path, relative(resolve(platform.cwd(), path), file));
  const { manifests, failures, project } = await readSnapshot(toolsFolder(path), options);
  if (manifests.size + failures.length === 0) {
    throw new ToolCladError("not_found", "there is no *.clad.toml in this folder or beneath it");
  }
  return [
    ...[...manifests].map(([file, loaded]) => ({ ...loaded, project, file: shown(file) })),
    ...failures.map(({ file, error }) => ({ file: shown(file), warnings: [], error })),
  ];
}

async function load(path: string, options: SnapshotOptions): Promise<Verdict[]> {
  try {
    if (platform.files.stat(path)?.kind === "dir") return await loadFolder(path, options);
    return [{ ...await loadVerified(path, options), file: path }];
  } catch (thrown) {
    return [{ file: path, warnings: [], error: asRefusal(thrown) }];
  }
}

async function judge(verdict: Verdict, input: Input): Promise<Verdict> {
  const { contract, project } = verdict;
  if (!contract) return verdict;
  const { lint } = await import("../authoring/lint/mod.ts");
  const linted = lint({ contract, config: project!.config });
  // The loader warns of these keys too, without a rule's name.
  const named = linted.filter(({ rule }) => rule.startsWith("ignored-")).map(({ key }) => key);
  const warnings = [...verdict.warnings.filter(({ key }) => !named.includes(key)), ...linted];
  const faults = input.has("portable") ? portabilityProblems(contract) : [];
  if (input.has("strict")) faults.push(...warnings.splice(0));
  return {
    ...verdict,
    warnings,
    ...faults.length > 0 && { error: refusal("invalid_manifest", faults) },
  };
}

function show({ file, contract, warnings, error }: Verdict): void {
  warnings.forEach(warn);
  if (error) {
    platform.writeStderr(
      `${visible(file)}  ${paint("red", "ERROR:", "stderr")} ${visibleLines(error.message)}\n`,
    );
  } else {
    const { name } = contract!.manifest.tool;
    platform.writeStdout(`${visible(file)}  ${paint("green", "OK")}  (tool: ${name})\n`);
  }
}

const command: Command = {
  usage: ["validate [FILE|DIR]... [--strict] [--portable] [--allow-unknown-keys]"],
  description:
    "Checks manifests (default ./tools), and warns of those that load but are likely wrong.",
  flags: {
    strict: { help: "Fail on warnings" },
    portable: { help: "Fail on whatever upstream's runtimes would refuse" },
    "allow-unknown-keys": { help: "Warn of unknown keys instead of failing" },
    "require-signatures": OPERATOR_FLAGS["require-signatures"]!,
  },
  examples: ["toolclad validate", "toolclad validate tools/whois_lookup.clad.toml --strict"],
  async run(input) {
    const options = {
      ...operatorOptions(input),
      allowUnknownKeys: input.has("allow-unknown-keys"),
    };
    const paths = [...input.positionals, ...input.rest];
    const verdicts: Verdict[] = [];
    for (const path of paths.length > 0 ? paths : ["tools"]) {
      for (const verdict of await load(path, options)) verdicts.push(await judge(verdict, input));
    }
    const failed = verdicts.find(({ error }) => error)?.error;
    if (!input.json) verdicts.forEach(show);
    else {
      const files = verdicts.map(({ file, contract, warnings, error }) => ({
        file,
        ok: !error,
        tool: contract?.manifest.tool.name,
        warnings,
        error: error && errorJson(error),
      }));
      printJson({ ok: !failed, files, error: failed && errorJson(failed) });
    }
    return failed ? EXIT.refused : EXIT.ok;
  },
};

export default command;
