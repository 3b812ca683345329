/** Tools that keep their own account of what ran, so that no check takes toolclad's word for it. */
import { join } from "node:path";
import { script, toolFiles } from "../tools.ts";
import { STATE } from "./fleet.ts";

export const CALLS_PER_MINUTE = 20;
export const BEARERS = { free: "free-0123456789abcdef", narrow: "narrow-0123456789abcdef" };

/** Each tool, and the caller that uses it. */
export const CALLERS = {
  quick: "free",
  slow: "free",
  rated: "free",
  locked: "free",
  stubborn: "free",
  seated: "narrow",
} as const;

export type Tool = keyof typeof CALLERS;

/**
 * In `dir`, `ran` gets each call's token and time, and `crowded` the token of one that found no
 * seat. `stubborn` does not end while there is a file `linger`.
 */
export function projectFiles(dir: string): Record<string, string> {
  const tool = (name: Tool, work: string, keys?: object): [string, string] => [
    name,
    script(name, `echo "$1 $(date +%s%3N)" >> '${join(dir, "ran")}'; ${work}; echo "$1"`, keys),
  ];
  // The kernel frees an flock when its holder dies, so a seat that is taken has a live tool in it.
  const sit = (stay: string, ...seats: string[]): string =>
    seats.map((seat) => `flock -n -E 9 '${join(dir, seat)}' -c "${stay}"; [ $? != 9 ]`)
      .map((attempt) => `{ ${attempt}; }`).concat(`echo "$1" >> '${join(dir, "crowded")}'`)
      .join(" || ");
  const linger = `while [ -e '${join(dir, "linger")}' ]; do sleep 0.1; done`;
  const tools = [
    tool("quick", "true"),
    tool("slow", "sleep 1"),
    tool("rated", "true"),
    tool("locked", sit("sleep 0.05", "lock"), { lock: "brief" }),
    // It keeps its seat for as long as toolclad lets a tool that is being stopped.
    tool("stubborn", `trap '' TERM; ${sit(`sleep 2; ${linger}`, "stubborn")}`, { lock: "long" }),
    tool("seated", sit("sleep 0.3", "first", "second")),
  ];
  const tokens = Object.entries(BEARERS).map(([name, token]) => `"${token}" = "${name}"\n`);
  return {
    ...toolFiles(Object.fromEntries(tools)),
    "tokens.toml": `[tokens]\n${tokens.join("")}`,
    "toolclad.toml": `${STATE}[serve.calls_per_minute]\nrated = ${CALLS_PER_MINUTE}\n` +
      "[serve.limits.callers.narrow]\nmax_concurrent = 2\n",
  };
}
