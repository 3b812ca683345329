/** The names under which MCP clients and the model APIs see tools. */

/** Starts the names of the server's own tools. */
export const RESERVED_PREFIX = "toolclad_";
/** The longest name that clients accept, for a tool or for an argument. */
export const MAX_NAME_LENGTH = 64;
/** What is left of that after a client's prefix, such as `mcp__toolclad__`. */
export const SAFE_NAME_LENGTH = 49;

/** `<tool>.<command>` becomes `<tool>__<command>`, as the model APIs allow no dot. */
export function servedName(name: string): string {
  return name.replaceAll(".", "__");
}

/** The name that a served one stands for, unless that had `__` in it already. */
export function dottedName(served: string): string {
  return served.replaceAll("__", ".");
}

/** Why a tool cannot be served under this name, if it cannot. */
export function nameFault(served: string): string | undefined {
  if (served.startsWith(RESERVED_PREFIX)) return `the prefix '${RESERVED_PREFIX}' is reserved`;
  if (/^[\w-]+$/.test(served) && served.length <= MAX_NAME_LENGTH) return undefined;
  return `a served name has at most ${MAX_NAME_LENGTH} letters, digits, '_' and '-'`;
}
