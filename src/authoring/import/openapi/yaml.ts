/** A file of its own, since in a bundle `import()` of a CommonJS package has no named exports. */
import { parse } from "yaml";

const MAX_ALIASES = 10_000;

export function parseYaml(text: string): unknown {
  // The library does not take a lone CR for a line end.
  const clean = text.replace(/\r(?!\n)/g, "\n");
  return parse(clean, { maxAliasCount: MAX_ALIASES, merge: true, logLevel: "error" });
}
