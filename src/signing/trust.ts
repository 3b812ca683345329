/** Whose signatures count. All of it comes from the operator, and none from a signature file. */
import { parseHost } from "../core/net/host.ts";
import { quoted } from "../core/text.ts";
import type { SignatureConfig } from "../project/config/keys.ts";
import { readOperatorFile } from "../project/files.ts";
import { readBundle, type Trust } from "./documents.ts";
import { parsePublicKey, prepareEcdsa } from "./ecdsa.ts";
import { signatureError } from "./failure.ts";
import { parseFields } from "./json.ts";
import { pinnedTrust, readPin } from "./pins.ts";

/** A host name with an optional port, in lower case; `undefined` for anything else. */
export function parseDomain(text: string): string | undefined {
  const [, name = "", port = "1"] = /^([^:]*)(?::([1-9]\d{0,4}))?$/.exec(text) ?? [];
  return parseHost(name)?.kind === "name" && Number(port) < 65536 ? text.toLowerCase() : undefined;
}

function domainOf({ domain }: SignatureConfig): string | undefined {
  const parsed = domain === undefined ? undefined : parseDomain(domain);
  if (domain === undefined || parsed) return parsed;
  const help = "give a host name such as tools.example.com, with no scheme or path";
  throw signatureError({
    message: `the signer's domain ${quoted(domain)} is not a host name`,
    help,
  });
}

function fileTrust({ key, trust_bundle }: SignatureConfig, domain: string | undefined): Trust {
  const read = (file: string): string => readOperatorFile(file, { walked: false });
  const { keys = [], revocations = [] } = trust_bundle
    ? readBundle(parseFields(read(trust_bundle), trust_bundle))
    : {};
  if (key) keys.unshift({ key: parsePublicKey(read(key), key), source: "key" });
  return { keys, revocations, domain, warnings: [] };
}

/** Trusts what needs no network: a key, a trust bundle, or a key that was pinned earlier. */
export function offlineTrust(config: SignatureConfig): Trust {
  const domain = domainOf(config);
  if (config.key || config.trust_bundle) return fileTrust(config, domain);
  if (domain === undefined) {
    throw signatureError({
      message: "a signature must be checked, but no signer is trusted",
      help: "set key, trust_bundle or domain under [signatures] in toolclad.toml",
    });
  }
  const pin = readPin(domain);
  if (pin) return pinnedTrust(domain, pin);
  throw signatureError({
    message: `no key is pinned for ${domain}, and this loader does not use the network`,
    help: "run 'toolclad verify' on the manifest once, or load it with openToolbox",
  });
}

/** Uses the network only when a domain is all that the operator gave. */
export async function openTrust(config: SignatureConfig): Promise<Trust> {
  await prepareEcdsa();
  const domain = domainOf(config);
  if (domain === undefined || config.key || config.trust_bundle) return offlineTrust(config);
  return (await import("./discovery.ts")).discoverTrust(domain, config.strict);
}
