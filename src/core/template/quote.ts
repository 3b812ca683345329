/** An argv as one line that a POSIX shell would split back into the same entries. */
export function quoteArgv(argv: readonly string[]): string {
  return argv
    .map((entry) => /^[\w%+,./:=@-]+$/.test(entry) ? entry : `'${entry.replaceAll("'", "'\\''")}'`)
    .join(" ");
}
