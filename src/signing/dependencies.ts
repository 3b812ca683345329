/** What decides a manifest's behaviour from outside its own file. */
import { mapValues, own } from "../core/data.ts";
import type { Problem } from "../core/errors.ts";
import type { CommandTemplate } from "../core/template/command.ts";
import { quoted } from "../core/text.ts";
import { type Contract, programsIn } from "../manifest/contract.ts";
import { platform } from "../platform/mod.ts";
import { resolve } from "../platform/path.ts";
import { hashOf } from "./digest.ts";
import { signatureError } from "./failure.ts";
import { canonicalJson } from "./json.ts";

/** Hashes of a manifest's custom types, by name, and of its executors together. */
export interface Dependencies {
  readonly types: Readonly<Record<string, string>>;
  readonly executor?: string | undefined;
}

function executorHash(command: CommandTemplate, { source }: Contract, root: string): string {
  const file = resolve(root, command.program);
  if (platform.files.stat(file)?.kind === "file") return hashOf(platform.files.read(file));
  throw signatureError({
    message: `the executor ${quoted(file)} is not a file, so no signature can cover it`,
    help: "an executor is found from the folder of toolclad.toml, or else the current folder",
    file: source.file,
  });
}

/** `undefined` for a manifest that stands alone. `root` is the project's. */
export function dependenciesOf(contract: Contract, root: string): Dependencies | undefined {
  const types = mapValues(contract.customTypes, (type) => hashOf(canonicalJson(type)));
  const hashes = programsIn(contract).filter(({ form }) => form === "executor").map((command) =>
    executorHash(command, contract, root)
  );
  const executor = hashes.length > 1 ? hashOf(hashes.join()) : hashes[0];
  return executor || Object.keys(types).length > 0 ? { types, executor } : undefined;
}

/** How what a manifest now relies on differs from what was signed. */
export function changedDependencies(
  now: Dependencies | undefined,
  signed: Dependencies | undefined,
): Problem[] {
  const names = new Set(Object.keys({ ...now?.types, ...signed?.types }));
  const changed = [...names].filter((name) => own(now?.types, name) !== own(signed?.types, name))
    .map((name) => `the custom type ${quoted(name)}`);
  if (now?.executor !== signed?.executor) changed.push("the executor");
  return changed.map((what) => ({
    message: `${what} is not the one that was signed`,
    help: "restore it, or sign the manifest again",
  }));
}
