import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The first program of this name on the PATH. */
export function which(name: string): string | undefined {
  return (Deno.env.get("PATH") ?? "").split(delimiter).map((dir) => join(dir, name)).find(
    existsSync,
  );
}
