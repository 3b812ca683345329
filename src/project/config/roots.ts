import { STRING_MAP } from "../../core/toml/key_spec.ts";

export { checkRoots } from "../../core/args/roots.ts";

export const ROOTS = { ...STRING_MAP, help: "Folders, by the names that manifests use." } as const;
