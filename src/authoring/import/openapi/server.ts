/** The URL that an operation's path is added to. */
import { own } from "../../../core/data.ts";
import { quoted } from "../../../core/text.ts";
import { Inexpressible, listOf, type Node, nodeOf, textOf } from "../source.ts";

/** An absolute http or https URL with nothing after its path, and no credentials. */
export function parseBaseUrl(text: string): URL | undefined {
  if (!/^https?:\/\/[^/@?#{}\s][^@?#{}\s]*(?:\/[^?#{}\s]*)?$/i.test(text)) return undefined;
  try {
    const url = new URL(text);
    return url.username === "" && url.password === "" ? url : undefined;
  } catch {
    return undefined;
  }
}

function withDefaults({ url, variables }: Node): string {
  return (textOf(url) ?? "/").replace(/\{([^{}]*)\}/g, (whole, name) => {
    const value = nodeOf(own(nodeOf(variables), name)).default;
    return typeof value === "string" || typeof value === "number" ? String(value) : whole;
  });
}

/** `owners` may each list servers; the first that does is the nearest to the operation. */
export function serverUrl(owners: readonly Node[], given: URL | undefined): URL {
  const servers = owners.map((owner) => listOf(owner.servers)).find((list) => list.length > 0);
  const urls = servers?.map((server) => withDefaults(nodeOf(server))) ?? ["/"];
  const first = urls[0]!;
  if (given) {
    // A relative server says only what follows the host, so a bare host keeps it.
    const completes = given.pathname === "/" && !/^[^/]*(?::|\/\/)/.test(first);
    if (!completes) return given;
    urls.splice(0, urls.length, `${given.origin}/${first.replace(/^\.?\/|^\.$/, "")}`);
  }
  const url = urls.map(parseBaseUrl).find((parsed) => parsed !== undefined);
  if (url) return url;
  const fault = servers ? `its server ${quoted(first)} is no full http URL` : "it has no server";
  throw new Inexpressible(`${fault}; give --base-url`);
}
