import { ToolCladError } from "../core/errors.ts";
import type { Contract, Operation } from "../manifest/contract.ts";
import { readManifest, verified, verifierFor } from "../toolbox/load_file.ts";
import { newIdentity } from "../pipeline/plan.ts";
import { recordRefusal } from "../pipeline/record.ts";
import { type Setting, settingOf } from "../project/snapshot.ts";
import type { ShelfOptions } from "../toolbox/load_folder.ts";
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

/** A tool that is unknown or does not load is a refusal for the ledger, as it is in the server. */
async function recorded<Found>(
  input: Input,
  setting: Setting,
  tool: string,
  find: () => Found,
): Promise<Found> {
  try {
    return find();
  } catch (thrown) {
    if (setting.ledger && thrown instanceof ToolCladError) {
      const call = { ...newIdentity(input.text("principal")), tool, args: undefined };
      await recordRefusal(setting, call, thrown);
    }
    throw thrown;
  }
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
    const loaded = readManifest(word, options);
    const { contract, project } = loaded;
    const setting = settingOf(project, options);
    const verifier = await verifierFor(project, options);
    const tool = contract.manifest.tool.name;
    (await recorded(input, setting, tool, () => verified(loaded, verifier))).warnings.forEach(warn);
    return { contract, command: undefined, setting };
  }
  const toolbox = await openCliToolbox(input, extra);
  const { manifests, setting } = toolbox.shelf();
  const whole = [...manifests.values()].find(({ contract }) =>
    contract.manifest.tool.name === word
  );
  const command = whole
    ? undefined
    : await recorded(input, setting, word, () => toolbox.operation(word));
  const { contract, warnings } = whole ?? manifests.get(command!.contract.source.file!)!;
  warnings.forEach(warn);
  return { contract, command, setting };
}
