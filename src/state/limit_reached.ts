import { ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";

export const MINUTE_MS = 60_000;

export function limitReached([name, limit]: [string, number], waitMs: number): ToolCladError {
  const seconds = Math.ceil(waitMs / 1000);
  return new ToolCladError(
    "busy",
    `${quoted(name)} is limited to ${limit} calls a minute: try again in ${seconds} s`,
  );
}
