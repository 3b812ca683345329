/** What an identity provider publishes: its metadata, and its keys. */
import { isTable, type Table } from "../../core/data.ts";
import { messageOf } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { platform } from "../../platform/mod.ts";
import { bodyOf, inTime } from "../../signing/download.ts";
import { isLoopback } from "../transport/address.ts";

/** Keys that came in clear from another machine could be anyone's. */
export function isSecureUrl(text: unknown): text is string {
  try {
    const { protocol, hostname } = new URL(text as string);
    const local = hostname === "localhost" || isLoopback(hostname.replace(/^\[|\]$/g, ""));
    return protocol === "https:" || (protocol === "http:" && local);
  } catch {
    return false;
  }
}

export async function fetchJson(url: unknown): Promise<Table<unknown>> {
  if (!isSecureUrl(url)) throw new Error(`${quoted(String(url))} is not an https URL`);
  try {
    const headers = { accept: "application/json" };
    const json = JSON.parse(
      await inTime(async (signal) => bodyOf(await platform.fetch(url, { headers, signal }))),
    );
    if (isTable(json)) return json;
    throw new Error("it is not a JSON object");
  } catch (thrown) {
    throw new Error(`cannot read ${url}: ${messageOf(thrown)}`);
  }
}

/** The provider's metadata, from where OpenID Connect puts it, or else RFC 8414. */
export async function discover(issuer: string): Promise<Table<unknown>> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const metadata = await fetchJson(`${origin}${path}/.well-known/openid-configuration`).catch(
    (first) =>
      fetchJson(`${origin}/.well-known/oauth-authorization-server${path}`)
        .catch(() => Promise.reject(first)),
  );
  if (metadata.issuer === issuer) return metadata;
  throw new Error(
    `the provider calls itself ${quoted(String(metadata.issuer))}, not ${quoted(issuer)}`,
  );
}
