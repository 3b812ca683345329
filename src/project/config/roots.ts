import { checkName } from "../../core/names.ts";
import { quoted } from "../../core/text.ts";
import { STRING_MAP, type ValueOf } from "../../core/toml/key_spec.ts";
import type { Report } from "../../core/toml/source.ts";

export const ROOTS = { ...STRING_MAP, help: "Folders, by the names that manifests use." } as const;

export function checkRoots(roots: ValueOf<typeof ROOTS>, report: Report): void {
  for (const [name, dir] of Object.entries(roots)) {
    checkName("root", name, ["roots", name], report);
    if (dir !== "" && !dir.startsWith("~")) continue;
    const message = `the root '${name}' is ${quoted(dir)}, which is not expanded`;
    report(["roots", name], message, "write the path out");
  }
}
