/** When a request is worth sending again, and after how long. */
import { failedWith } from "../../platform/interface.ts";

const PASSING_STATUSES = [429, 502, 503, 504];
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 8000;

export function isPassingStatus(status: number): boolean {
  return PASSING_STATUSES.includes(status);
}

/** Not a certificate or a damaged body, which would be the same the next time. */
export function isFailedConnection(thrown: unknown): boolean {
  const lost = ["ECONNREFUSED", "ECONNRESET", "ETIMEDOUT"];
  return failedWith(thrown, ...lost, "ENOTFOUND", "EHOSTUNREACH", "ENETUNREACH");
}

function askedMs(retryAfter: string): number {
  if (/^\d+$/.test(retryAfter)) return Number(retryAfter) * 1000;
  return retryAfter.endsWith("GMT") ? Date.parse(retryAfter) - Date.now() || 0 : 0;
}

/** The wait doubles, with some chance in it, and is never shorter than the server asked for. */
export function waitAfter(attempts: number, retryAfter: string | null | undefined): number {
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** (attempts - 1), LONGEST_WAIT_MS);
  return Math.max(backoff * (0.5 + Math.random() / 2), askedMs(retryAfter?.trim() ?? ""));
}
