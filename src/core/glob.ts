/** For names. `*` stands for any run of characters, and `?` for one. */
export function globPattern(glob: string): RegExp {
  const literal = glob.replace(/[\\^$.+()[\]{}|]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\*+/g, ".*").replaceAll("?", ".")}$`);
}
