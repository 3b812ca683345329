/** How the operator binds a root. */
import { globFault } from "./deny.ts";
import { checkName } from "../names.ts";
import { quoted } from "../text.ts";
import { REQUIRED, STRING, STRINGS, type ValueOf } from "../toml/key_spec.ts";
import type { KeyPath, Report } from "../toml/source.ts";

const ROOT_KEYS = {
  path: { ...REQUIRED, help: "The folder." },
  deny: { ...STRINGS, help: "Globs for what no argument may name and the sandbox hides." },
} as const;

/** One root: its folder alone, or a table. */
export const ROOT = {
  kind: "either",
  options: [STRING, { kind: "table", keys: ROOT_KEYS }],
  help: "A folder, or a table with path and deny.",
} as const;

export function rootEntry(root: ValueOf<typeof ROOT>): { path: string; deny: readonly string[] } {
  return typeof root === "string" ? { path: root, deny: [] } : { deny: [], ...root };
}

export function checkRoots(
  roots: Readonly<Record<string, ValueOf<typeof ROOT>>>,
  report: Report,
  at: KeyPath = ["roots"],
): void {
  for (const [name, root] of Object.entries(roots)) {
    const { path, deny } = rootEntry(root);
    checkName("root", name, [...at, name], report);
    if (path === "" || path.startsWith("~")) {
      const message = `the root '${name}' is ${quoted(path)}, which is not expanded`;
      report([...at, name], message, "write the path out");
    }
    for (const glob of deny) {
      const help = globFault(glob);
      if (help) {
        report([...at, name, "deny"], `invalid glob ${quoted(glob)} in the root '${name}'`, help);
      }
    }
  }
}
