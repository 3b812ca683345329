import { platform } from "../platform/mod.ts";
import { isAbsolute, join } from "../platform/path.ts";

/** Where toolclad keeps what it remembers between projects, such as pinned keys. */
export function stateDir(): string | undefined {
  const named = platform.env("XDG_STATE_HOME");
  if (named && isAbsolute(named)) return join(named, "toolclad");
  const home = platform.env("HOME") ?? platform.env("USERPROFILE");
  return home ? join(home, ".local", "state", "toolclad") : undefined;
}
