/** The temporary folder. The runtimes' own look-ups differ, and every build must use the same one. */
export function tempDirFrom(env: (name: string) => string | undefined): string {
  return (env("TMPDIR") || env("TMP") || env("TEMP") || "/tmp").replace(/(?<=.)\/$/, "");
}
