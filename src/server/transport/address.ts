import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import type { HttpAddress } from "../../platform/http_server.ts";

/** A host as `URL` spells it, which is how `Host` and `Origin` are compared. */
export function canonicalHost(text: string): string | undefined {
  if (!/^(\[[\da-f:.]+\]|[\w.-]+)$/i.test(text)) return undefined;
  try {
    return new URL(`http://${text}`).hostname;
  } catch {
    return undefined;
  }
}

/** `[HOST:]PORT`. The host is loopback unless another is named. */
export function parseAddress(text: string): HttpAddress {
  const [, host = "localhost", port] = /^(?:(.+):)?(\d{1,5})$/.exec(text) ?? [];
  const name = canonicalHost(host);
  if (port === undefined || Number(port) > 65535 || name === undefined) {
    throw new ToolCladError(
      "usage",
      `--http takes [HOST:]PORT, such as 8080, 0.0.0.0:8080 or [::1]:8080, not ${quoted(text)}`,
    );
  }
  const hostname = name === "localhost" ? "127.0.0.1" : name.replace(/^\[|\]$/g, "");
  return { hostname, port: Number(port) };
}

/** For the host of a parsed address. No name counts, since it could resolve to anything. */
export function isLoopback(hostname: string): boolean {
  return hostname === "::1" || /^127(\.\d+){3}$/.test(hostname);
}

/** A host as it is written in a URL. */
export function authority(hostname: string): string {
  return hostname.includes(":") ? `[${hostname}]` : hostname;
}

/** `[serve] url`, if it is set. */
export function publicUrl(text: string | undefined): URL | undefined {
  if (text === undefined) return undefined;
  try {
    if (/^https?:\/\/[^?#@"\\\s]+$/.test(text) && !/\/mcp\/?$/.test(text)) return new URL(text);
  } catch { /* The refusal below says what is wanted. */ }
  throw new ToolCladError(
    "invalid_config",
    `[serve] url is ${quoted(text)}: write it without /mcp, as in "https://tools.example.com"`,
  );
}
