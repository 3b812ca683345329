import { visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import type { SignatureConfig } from "../project/config/keys.ts";
import { discoverProject } from "../project/discover.ts";
import { readTextFile } from "../project/files.ts";
import type { Authentic } from "../signing/authenticate.ts";
import { readRevocationDocument, type Revocation } from "../signing/documents.ts";
import { parseFields } from "../signing/json.ts";
import { openTrust } from "../signing/trust.ts";
import { verifyPath } from "../signing/verify.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { paint, printJson, printTable, warn } from "./print.ts";
import {
  domainFlag,
  onePath,
  pathFlag,
  previousHashFlag,
  signatureJson,
  signatureRows,
} from "./signing_flags.ts";

/** A flag that names a signer replaces all of the project's signers, rather than adding to them. */
function signersOf(input: Input, project: SignatureConfig): SignatureConfig {
  const [key, trust_bundle] = [pathFlag(input, "key"), pathFlag(input, "trust-bundle")];
  const domain = domainFlag(input);
  if (key || trust_bundle || domain) {
    return { ...key && { key }, ...trust_bundle && { trust_bundle }, ...domain && { domain } };
  }
  if (project.key || project.trust_bundle || project.domain) return project;
  throw usageError(
    "say who is trusted with --key, --trust-bundle or --domain, or [signatures] in toolclad.toml",
  );
}

function revocationsOf(input: Input): Revocation[] {
  const file = pathFlag(input, "revocations");
  return file ? readRevocationDocument(parseFields(readTextFile(file, "not_found"), file)) : [];
}

function show(signed: Authentic): void {
  platform.writeStdout(`${visible(signed.file)}  ${paint("green", "OK")}\n`);
  printTable([
    ...signatureRows(signed, signed.trusted.key.fingerprint),
    ["  trusted by", signed.trusted.source.replace("_", " ")],
    [
      "  second signature",
      signed.second ? "yes" : "no: domain, version, chain and expiry are unsigned",
    ],
  ]);
}

const command: Command = {
  usage: ["verify FILE|DIR [--key FILE] [--trust-bundle FILE] [--domain D] [--strict]"],
  description: "Checks the signature of a manifest or a folder, by default against [signatures].",
  flags: {
    key: { value: "FILE", help: "Trust this public key" },
    "trust-bundle": { value: "FILE", help: "Trust the keys of this bundle" },
    domain: { value: "D", help: "The signer's domain; given alone, its key is discovered" },
    revocations: { value: "FILE", help: "Also refuse the keys of this revocation document" },
    "previous-hash": {
      value: "H",
      help: "Require that it follows the version with this skill_hash",
    },
    strict: { help: "Fail on an expired signature, or without the second signature" },
  },
  examples: [
    "toolclad verify tools --key keys/public.pem --strict",
    "toolclad verify tools/whois_lookup.clad.toml --domain tools.example.com",
  ],
  async run(input) {
    const path = onePath(input);
    const previousHash = previousHashFlag(input);
    // The caller's project: a folder that is being verified must not say who may sign it.
    const { config: { signatures: settings = {} }, root } = discoverProject(platform.cwd());
    const strict = input.has("strict") || settings.strict === true;
    const revoked = revocationsOf(input);
    const trust = await openTrust({ ...signersOf(input, settings), strict });
    const { signatures, warnings } = verifyPath(
      path,
      { ...trust, revocations: [...trust.revocations, ...revoked] },
      { strict, previousHash, chainsOf: settings.enforce_chain ? root : undefined },
    );
    if (input.json) {
      const described = signatures.map((signed) => ({
        ...signatureJson(signed),
        key: signed.trusted.key.fingerprint,
        trusted_by: signed.trusted.source,
        expired: signed.expired,
      }));
      printJson({ ok: true, signatures: described, warnings });
    } else {
      warnings.forEach(warn);
      signatures.forEach(show);
    }
    return EXIT.ok;
  },
};

export default command;
