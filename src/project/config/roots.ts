import { ROOT } from "../../core/args/roots.ts";

export { checkRoots } from "../../core/args/roots.ts";

export const ROOTS = {
  kind: "map",
  values: ROOT,
  help: "Folders, by the names that manifests use.",
} as const;
