import type { Table } from "../data.ts";
import { LIMITS } from "../limits.ts";
import { checkName } from "../names.ts";
import type { KeyPath, Report } from "../toml/source.ts";
import { checkDefault, checkUsage, declareArg, specFor, type Usage } from "./declare.ts";
import type { ArgDefinition, CustomTypes } from "./keys.ts";
import type { ArgSpec, DeclaredArg } from "./spec.ts";

/** The usage of a value that goes anywhere but a program's argv or environment. */
export const AS_DATA: Usage = {
  whitespaceHonoured: true,
  inArgv: false,
  startsToken: false,
  readsAtFiles: false,
  typed: true,
};

/** Declares a table of arguments, in `position` order. */
export function declareArgs(
  written: Table<ArgDefinition>,
  customTypes: CustomTypes,
  at: KeyPath,
  report: Report,
): Map<string, DeclaredArg> {
  const last = Number.MAX_SAFE_INTEGER;
  const entries = Object.entries(written).sort(([, a], [, b]) =>
    (a.position ?? last) - (b.position ?? last)
  );
  if (entries.length > LIMITS.args) {
    report(at, `a tool is limited to ${LIMITS.args} arguments`, "split it into several tools");
  }
  return new Map(
    entries.slice(0, LIMITS.args).map(([name, definition]) => {
      checkName("argument", name, [...at, name], report);
      if (definition.root !== undefined) {
        checkName("root", definition.root, [...at, name, "root"], report);
      }
      return [name, declareArg(name, definition, customTypes, [...at, name], report)];
    }),
  );
}

/** Settles each argument's rules, now that it is known where its value goes. */
export function specifyArgs(
  declared: ReadonlyMap<string, DeclaredArg>,
  usageOf: (arg: DeclaredArg) => Usage,
  at: KeyPath,
  report: Report,
): Map<string, ArgSpec> {
  const specs = new Map<string, ArgSpec>();
  for (const arg of declared.values()) {
    const usage = usageOf(arg);
    const spec = specFor(arg, usage);
    checkUsage(arg, usage, [...at, arg.name], report);
    checkDefault(spec, [...at, arg.name], report);
    specs.set(arg.name, spec);
  }
  return specs;
}
