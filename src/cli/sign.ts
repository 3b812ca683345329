import { quoted } from "../core/text.ts";
import { readPrivateKey } from "../signing/private_key.ts";
import { signPath } from "../signing/sign.ts";
import { type Command, EXIT, usageError } from "./command.ts";
import { print, printJson, printTable } from "./print.ts";
import {
  domainFlag,
  onePath,
  pathFlag,
  previousHashFlag,
  signatureJson,
  signatureRows,
} from "./signing_flags.ts";

const UNIT_HOURS = { h: 1, d: 24, w: 7 * 24, mo: 30 * 24, y: 365 * 24 } as const;

function expiryAfter(span: string | undefined): Date | undefined {
  if (span === undefined) return undefined;
  const [, count, unit] = /^([1-9]\d{0,5})(h|d|w|mo|y)$/.exec(span) ?? [];
  const hours = Number(count) * UNIT_HOURS[unit as keyof typeof UNIT_HOURS];
  if (hours <= 100 * UNIT_HOURS.y) return new Date(Date.now() + hours * 3_600_000);
  const shape = "a span such as 90d or 6mo (h, d, w, mo or y), up to 100y";
  throw usageError(`--expires-in takes ${shape}, not ${quoted(span)}`);
}

const command: Command = {
  usage: [
    "sign FILE|DIR --key FILE [--domain D] [--expires-in SPAN] [--schema-version V] [--previous-hash H]",
  ],
  description:
    "Signs a manifest (FILE.sig) or a folder (DIR/.schemapin.sig) in SchemaPin's format.",
  flags: {
    key: { value: "FILE", help: "The private key" },
    domain: { value: "D", help: "The signer's domain" },
    "expires-in": { value: "SPAN", help: "How long it lasts, such as 6mo (h, d, w, mo or y)" },
    "schema-version": { value: "V", help: "The version that is being signed" },
    "previous-hash": { value: "H", help: "The skill_hash of the version before; empty for none" },
  },
  examples: [
    "toolclad sign tools --key keys/private.pem",
    "toolclad sign tools/whois_lookup.clad.toml --key keys/private.pem --expires-in 6mo",
  ],
  async run(input) {
    const path = onePath(input);
    const options = {
      domain: domainFlag(input),
      expiresAt: expiryAfter(input.text("expires-in")),
      schemaVersion: input.text("schema-version") || undefined,
      previousHash: previousHashFlag(input),
    };
    const keyFile = pathFlag(input, "key");
    if (!keyFile) throw usageError("sign needs --key with the private.pem of 'toolclad keygen'");
    const key = await readPrivateKey(keyFile);
    const signed = await signPath(path, key, options);
    if (input.json) printJson({ ...signatureJson(signed), key: key.fingerprint });
    else {
      print(`wrote ${signed.file}`);
      printTable(signatureRows(signed, key.fingerprint));
    }
    return EXIT.ok;
  },
};

export default command;
