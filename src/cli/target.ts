import type { Contract, Operation } from "../core/manifest/contract.ts";
import { loadVerified } from "../runtime/load.ts";
import { type Setting, settingOf } from "../runtime/setting.ts";
import type { ShelfOptions } from "../runtime/shelf.ts";
import { type Input, usageError } from "./command.ts";
import { openCliToolbox, operatorOptions } from "./operator.ts";
import { warn } from "./print.ts";

/** The tool that a command line names. */
export interface Target {
  readonly contract: Contract;
  /** Set when one command of a session or a browser was named. */
  readonly command: Operation | undefined;
  readonly setting: Setting;
}

/** Loads the one tool named on the command line: by its file, or by its name in the tools folder. */
export async function loadTarget(input: Input, extra: ShelfOptions = {}): Promise<Target> {
  const [word, surplus] = [...input.positionals, ...input.rest];
  if (word === undefined) throw usageError("name a manifest's file or a tool");
  if (surplus !== undefined) {
    throw usageError("name one tool; each argument needs its own --arg NAME=VALUE");
  }
  if (/[/\\]|\.toml$/.test(word)) {
    const options = { ...operatorOptions(input), ...extra };
    const { contract, project, warnings } = await loadVerified(word, options);
    warnings.forEach(warn);
    return { contract, command: undefined, setting: settingOf(project, options) };
  }
  const toolbox = await openCliToolbox(input, extra);
  const { manifests, setting } = toolbox.shelf();
  const whole = [...manifests.values()].find(({ contract }) =>
    contract.manifest.tool.name === word
  );
  const command = whole ? undefined : toolbox.operation(word);
  const { contract, warnings } = whole ?? manifests.get(command!.contract.source.file!)!;
  warnings.forEach(warn);
  return { contract, command, setting };
}
