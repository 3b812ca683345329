/** Finds a domain's key at its `.well-known` address, and holds it to the pin and to DNS. */
import { lazy } from "../core/data.ts";
import { messageOf, type Problem } from "../core/errors.ts";
import { quoted, visible } from "../core/text.ts";
import { failedWith } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import {
  keyIn,
  readRevocationDocument,
  type Revocation,
  revocationsIn,
  type Trust,
} from "./documents.ts";
import { download, inTime, type Network } from "./download.ts";
import type { PublicKey } from "./ecdsa.ts";
import { signatureError, warnUnlessStrict } from "./failure.ts";
import { type Fields, parseFields } from "./json.ts";
import { type Pin, pinnedTrust, readPin, writePin } from "./pins.ts";

async function endpointRevocations(document: Fields, network: Network): Promise<Revocation[]> {
  const url = document.optional("text", "revocation_endpoint");
  if (url === undefined) return [];
  const answer = await download(url, network);
  if ("text" in answer) return readRevocationDocument(parseFields(answer.text, url));
  const why = visible(answer.failure);
  throw signatureError({ message: `cannot tell whether the key is revoked: ${why}`, file: url });
}

function tagsOf(record: string): Map<string, string> {
  return new Map(
    record.split(";").map((part) => {
      const [tag = "", ...value] = part.toLowerCase().split("=");
      return [tag.trim(), value.join("=").trim()];
    }),
  );
}

/** Refuses a key that the domain's TXT records contradict. Returns a warning if DNS failed. */
async function crossCheck(domain: string, key: PublicKey, network: Network): Promise<Problem[]> {
  const name = `_schemapin.${domain.replace(/:\d+$/, "")}`;
  if (name.endsWith(".localhost")) return []; // Such names are never put to DNS.
  let records: string[];
  try {
    records = await inTime(() => network.resolveTxt(name));
  } catch (thrown) {
    if (failedWith(thrown, "ENOTFOUND")) return [];
    return [{ message: `the key was not checked against DNS: ${visible(messageOf(thrown))}` }];
  }
  const named = records.map(tagsOf).filter((tags) => tags.get("v") === "schemapin1")
    .map((tags) => tags.get("fp") ?? "");
  if (named.length === 0 || named.includes(key.fingerprint)) return [];
  throw signatureError({
    message: `${domain} serves the key ${key.fingerprint}, but the TXT record of ${name} names ` +
      `${named.map(quoted).join(", ")} (domain_mismatch)`,
    help: "ask the signer: the site or the record may have been taken over",
  });
}

function rememberRevocation(domain: string, pin: Pin | undefined, all: Revocation[]): void {
  const revocations = all.filter(({ fingerprint }) => fingerprint === pin?.key.fingerprint);
  if (pin && revocations.length > 0) writePin(domain, { ...pin, revocations });
}

function refuseIfChanged(domain: string, key: PublicKey, pin: Pin | undefined): void {
  if (!pin || pin.key.fingerprint === key.fingerprint) return;
  throw signatureError({
    message: `the key of ${domain} has changed: ${pin.key.fingerprint} was pinned at ` +
      `${pin.pinnedAt}, and it now serves ${key.fingerprint} (key_pin_mismatch)`,
    help: "once the signer has confirmed the new key, delete this file",
    file: pin.file,
  });
}

export async function discoverTrust(
  domain: string,
  strict?: boolean,
  network: Network = platform,
): Promise<Trust> {
  const url = `https://${domain}/.well-known/schemapin.json`;
  const answer = await download(url, network);
  const pin = readPin(domain);
  if ("failure" in answer) {
    const message = `cannot discover the key of ${domain}: ${visible(answer.failure)}`;
    if (!pin) {
      throw signatureError({ message, help: "offline, use a key or a trust bundle", file: url });
    }
    const help = "the pinned key is used, and a revocation since the last contact is not seen";
    return pinnedTrust(domain, pin, [{ message, help, file: url }]);
  }
  const document = parseFields(answer.text, url);
  const key = keyIn(document);
  const listed = revocationsIn(document);
  rememberRevocation(domain, pin, listed);
  const fetched = await endpointRevocations(document, network);
  rememberRevocation(domain, pin, fetched);
  refuseIfChanged(domain, key, pin);
  return {
    keys: [{ key, domain, source: "discovery" }],
    revocations: [...listed, ...fetched, ...pin?.revocations ?? []],
    domain,
    warnings: (await crossCheck(domain, key, network)).map((problem) =>
      warnUnlessStrict(problem, strict)
    ),
    confirm: lazy(() => {
      // Another process may have pinned a key meanwhile.
      const latest = readPin(domain);
      refuseIfChanged(domain, key, latest);
      if (!latest) writePin(domain, { key });
    }),
  };
}
