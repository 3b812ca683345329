import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The absolute path of something in the checkout. */
export function inRepo(...parts: string[]): string {
  return resolve(fileURLToPath(new URL("../..", import.meta.url)), ...parts);
}

/** Makes a folder, or empties it. */
export function emptyDir(dir: string): void {
  Deno.mkdirSync(dir, { recursive: true });
  for (const { name } of Deno.readDirSync(dir)) {
    Deno.removeSync(join(dir, name), { recursive: true });
  }
}

/** Runs a program on our own streams, and says whether it succeeded. */
export async function succeeds(
  argv: string[],
  options: Deno.CommandOptions = {},
): Promise<boolean> {
  const child = new Deno.Command(argv[0]!, { args: argv.slice(1), ...options }).spawn();
  return (await child.status).success;
}

/** Ends a script with a message in place of a stack trace. */
export function fail(message: string): never {
  console.error(`Error: ${message}`);
  Deno.exit(1);
}
