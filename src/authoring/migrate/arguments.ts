/** The steps that mend arguments. The loader says which need it, so that its rules stay in one place. */
import { own } from "../../core/data.ts";
import type { Problem, ProblemKind } from "../../core/errors.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import { tomlValue } from "../toml_text.ts";
import type { TomlDocument } from "./document.ts";
import { commandSections, type Step } from "./step.ts";

function argPaths(document: TomlDocument): KeyPath[] {
  const commands = ["session", "browser"].flatMap((table) =>
    document.keys([table, "commands"]).map((name) => [table, "commands", name, "args"])
  );
  const own = document.keys(["commands"]).map((name) => ["commands", name, "args"]);
  return [["args"], ...own, ...commands]
    .flatMap((at) => document.keys(at).map((name) => [...at, name]))
    .filter((at) => typeof document.get([...at, "type"]) === "string");
}

function refused(problems: readonly Problem[], path: KeyPath, kind: ProblemKind): boolean {
  return problems.some((problem) => problem.kind === kind && problem.key === path.join("."));
}

export const inlineCustomTargets: Step = ({ document, customTypes, problems, changed }) => {
  const found = problems();
  for (const at of argPaths(document)) {
    const path = [...at, "type"];
    if (!refused(found, path, "custom_target")) continue;
    const name = document.get(path) as string;
    const { base, ...constraints } = own(customTypes, name)!;
    document.set(path, base);
    for (const [key, value] of Object.entries(constraints)) {
      document.set([...at, key], value, "type");
    }
    changed(path, `the custom type ${name} is written out, since it cannot carry block_internal`);
  }
};

export const addBlockInternal: Step = ({ document, problems, changed }) => {
  const found = problems();
  for (const at of argPaths(document)) {
    if (!refused(found, at, "unguarded_target")) continue;
    const path = [...at, "block_internal"];
    const scoped = document.get([...at, "scope_check"]) === true;
    document.set(path, true, scoped ? "scope_check" : "type");
    changed(
      path,
      "set to true. Private targets are now refused: to reach them, " +
        `${
          scoped ? "" : "add scope_check = true and "
        }list them under allow_internal in the scope file`,
    );
  }
};

export const dropRefusedDefaults: Step = ({ document, problems, changed }) => {
  const found = problems();
  for (const at of argPaths(document)) {
    const path = [...at, "default"];
    // Another fault in the argument may be the real cause, and mending that may save the default.
    const faults = found.filter(({ key }) => key?.startsWith(`${at.join(".")}.`));
    if (faults.length > 1 || !refused(faults, path, "invalid_default")) continue;
    const value = document.get(path);
    const fallsThrough = commandSections(document)
      .some((section) => document.get([...section, "defaults", at.at(-1)!]) !== undefined);
    document.remove(path);
    if (value === "" && !fallsThrough) {
      changed(path, "removed: its type refuses an empty value, and no default means the same");
      continue;
    }
    // Were it only dropped, a limit that it set would silently vanish from the call.
    document.set([...at, "required"], true, "type");
    changed(
      path,
      `removed ${tomlValue(value)}, which its type refuses; a call must now give a value`,
    );
  }
};
