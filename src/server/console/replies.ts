/** The replies of the console and its API. No browser may cache, frame, sniff or embed one. */
import type { Table } from "../../core/data.ts";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // No string can then become markup, even by a mistake in the page's own script.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const HEADERS = {
  "content-security-policy": POLICY,
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

const CODES = {
  400: "usage",
  401: "unauthenticated",
  403: "forbidden",
  404: "not_found",
  405: "usage",
  408: "usage",
  409: "already_answered",
  413: "usage",
  429: "busy",
  503: "unavailable",
} as Readonly<Record<number, string>>;

export function reply(status: number, body: string | null, headers: Table<string>): Response {
  return new Response(body, { status, headers: { ...headers, ...HEADERS } });
}

export function json(value: unknown, headers: Table<string> = {}, status = 200): Response {
  return reply(status, JSON.stringify(value), { ...headers, "content-type": "application/json" });
}

export function failure(status: number, message: string, headers: Table<string> = {}): Response {
  return json({ error: { code: CODES[status], message } }, headers, status);
}

/** A refusal of the HTTP layer, in this API's form. */
export async function restated(refusal: Response): Promise<Response> {
  const kept = [...refusal.headers].filter(([name]) => !name.startsWith("content-"));
  return failure(refusal.status, (await refusal.json()).error.message, Object.fromEntries(kept));
}
