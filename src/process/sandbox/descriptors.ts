/** bwrap reads some things only from descriptors, which not every runtime can hand to a child. */

/** The descriptor that holds the first of the contents. Chromium's pipe has 3 and 4. */
export const FIRST_DESCRIPTOR = 5;

/** Bytes as the format of the shell's `printf`, safe between single quotes. */
export function printable(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes).replace(
    /[^A-Za-z .:]/g,
    (character) => `\\${character.charCodeAt(0).toString(8)}`,
  );
}

/**
 * What to put before an argv so that it starts with each of these small {@link printable} contents
 * on a descriptor. A here-document cannot hold a NUL, so each is opened empty and then filled.
 * Nothing is put on disk, and the shell leaves no process behind.
 */
export function withDescriptors(contents: readonly string[]): string[] {
  const lines = contents.map((content, at) => {
    const fd = FIRST_DESCRIPTOR + at;
    return `exec ${fd}<<E\n\nE\nread -r _ <&${fd}\nprintf '${content}' >>/proc/self/fd/${fd}\n`;
  });
  return ["/bin/sh", "-ec", `${lines.join("")}exec "$@"`, "toolclad-sandbox"];
}
