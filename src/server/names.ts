/** The names under which tools are served. */

export const RESERVED_PREFIX = "toolclad_";
export const READ_RESULT = `${RESERVED_PREFIX}read_result`;
export const WAIT_JOB = `${RESERVED_PREFIX}wait_job`;
export const CANCEL_JOB = `${RESERVED_PREFIX}cancel_job`;

/** `<tool>.<command>` becomes `<tool>__<command>`, as the model APIs allow no dot. */
export function servedName(name: string): string {
  return name.replaceAll(".", "__");
}

/** Why a tool cannot be served under this name, if it cannot. */
export function nameFault(served: string): string | undefined {
  if (served.startsWith(RESERVED_PREFIX)) return `the prefix '${RESERVED_PREFIX}' is reserved`;
  if (/^[A-Za-z0-9_-]{1,64}$/.test(served)) return undefined;
  return "a served name has at most 64 letters, digits, '_' and '-'";
}

/** `*` stands for any run of characters, and `?` for one. */
export function globPattern(glob: string): RegExp {
  const literal = glob.replace(/[\\^$.+()[\]{}|]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\*+/g, ".*").replaceAll("?", ".")}$`);
}
