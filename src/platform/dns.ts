import { lookup, resolveTxt as queryTxt } from "node:dns/promises";
import { notGranted, systemError } from "./system_error.ts";

/** Both adapters load this on first use: `Deno.resolveDns` would bypass the system's resolver. */
export async function resolveHost(host: string): Promise<string[]> {
  const answers = await lookup(host, { all: true, verbatim: true }).catch(notFound(host));
  return [...new Set(answers.map(({ address }) => address))];
}

export async function resolveTxt(name: string): Promise<string[]> {
  const records = await queryTxt(name).catch(notFound(name));
  return records.map((parts) => parts.join(""));
}

function notFound(name: string): (thrown: { code?: string }) => never {
  return ({ code }) => {
    if (code === "ENOTFOUND" || code === "ENODATA") throw systemError("ENOTFOUND", name);
    // This is how Deno's `node:dns` reports that the permission is missing.
    if (code === "EPERM" && "Deno" in globalThis) {
      throw notGranted(`net access to "${name}"`, "--allow-net");
    }
    throw systemError("EAI_AGAIN", name, "name lookup failed");
  };
}
