import { platform } from "../../platform/mod.ts";

/** What stands in the database for a caller's text: it is short, has no NUL, and shows no handle. */
export function digestOf(...parts: string[]): string {
  return platform.sha256(JSON.stringify(parts)).slice(0, 32);
}
