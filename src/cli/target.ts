import { quoted } from "../core/text.ts";
import type { Contract, Operation } from "../manifest/contract.ts";
import { findOperation } from "../pipeline/admit.ts";
import { newContext, workplaceOf } from "../pipeline/context.ts";
import { refuse } from "../pipeline/refuse.ts";
import { type Snapshot, snapshotOf, type SnapshotOptions } from "../project/snapshot.ts";
import { verifierFor } from "../signing/required.ts";
import { readManifest, verified } from "../toolbox/load_file.ts";
import { type Input, usageError } from "./command.ts";
import { withLedgerCopy } from "./ledger_copy.ts";
import { openCliToolbox, operatorOptions } from "./operator.ts";
import { warn } from "./print.ts";

/** The tool that a command line names. */
export interface Target {
  readonly contract: Contract;
  /** Set when one of a tool's commands was named. */
  readonly command: Operation | undefined;
  readonly snapshot: Snapshot;
}

/** A tool that is unknown or does not load is a refusal for the ledger, as it is in the server. */
async function recorded<Found>(
  input: Input,
  snapshot: Snapshot,
  tool: string,
  find: () => Found,
): Promise<Found> {
  try {
    return find();
  } catch (thrown) {
    const context = newContext(workplaceOf(snapshot), { principal: input.text("principal") });
    throw await withLedgerCopy(snapshot.project, () => refuse(thrown, tool, undefined, context));
  }
}

const ONE_TOOL = "name one tool; each argument needs its own --arg NAME=VALUE";

function commandIn({ operations }: Contract, word: string): Operation {
  const commands = operations.filter(({ subCommand }) => subCommand !== undefined);
  const found = commands.find(({ name, subCommand }) => word === subCommand || word === name);
  if (found) return found;
  if (commands.length === 0) throw usageError(ONE_TOOL);
  const names = commands.map(({ subCommand }) => subCommand).join(", ");
  throw usageError(`that manifest has no command ${quoted(word)}; it has ${names}`);
}

/** Loads the one tool named on the command line: by its file, or by its name in the tools folder. */
export async function loadTarget(input: Input, extra: SnapshotOptions = {}): Promise<Target> {
  const [word, ...more] = [...input.positionals, ...input.rest];
  if (word === undefined) throw usageError("name a manifest's file or a tool");
  const isFile = /[/\\]|\.toml$/.test(word);
  if (more.length > Number(isFile) || more[0]?.includes("=")) throw usageError(ONE_TOOL);
  if (isFile) {
    const options = { ...operatorOptions(input), ...extra };
    const loaded = readManifest(word, options);
    const { contract, project } = loaded;
    const snapshot = snapshotOf(project, options);
    const verifier = await verifierFor(project, options);
    const tool = contract.manifest.tool.name;
    (await recorded(input, snapshot, tool, () => verified(loaded, verifier))).warnings.forEach(
      warn,
    );
    const command = more[0] === undefined ? undefined : commandIn(contract, more[0]);
    return { contract: command?.contract ?? contract, command, snapshot };
  }
  const snapshot = (await openCliToolbox(input, extra)).snapshot();
  const { manifests } = snapshot;
  const whole = [...manifests.values()].find(({ contract }) =>
    contract.manifest.tool.name === word
  );
  const command = whole
    ? undefined
    : await recorded(input, snapshot, word, () => findOperation(word, snapshot));
  const { contract, warnings } = whole ?? manifests.get(command!.contract.source.file!)!;
  warnings.forEach(warn);
  return { contract: command?.contract ?? contract, command, snapshot };
}
