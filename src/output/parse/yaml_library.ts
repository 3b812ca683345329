/**
 * The one file that imports `yaml`. Load this file with `import()`, never the package: in a bundle,
 * `import()` of a CommonJS package has no named exports.
 */
import { parse } from "yaml";

export { isAlias, isMap, isScalar, parseAllDocuments } from "yaml";
export type { ParsedNode, Scalar } from "yaml";

const MAX_ALIASES = 10_000;

/** The library does not take a lone CR for a line end. */
export const withLineFeeds = (text: string): string => text.replace(/\r(?!\n)/g, "\n");

/** A file that a person wrote, such as an OpenAPI description, as plain data. */
export function parseYamlFile(text: string): unknown {
  return parse(withLineFeeds(text), { maxAliasCount: MAX_ALIASES, merge: true, logLevel: "error" });
}
