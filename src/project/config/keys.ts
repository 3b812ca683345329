/** The one table of the keys of `toolclad.toml`. */
import { BROWSER_CONFIG_KEYS } from "../../backends/browser/keys.ts";
import { HTTP_CONFIG_KEYS } from "../../backends/http/keys.ts";
import { MCP_CONFIG_KEYS } from "../../backends/mcp/keys.ts";
import { TYPES } from "../../core/args/keys.ts";
import { FLAG, type KeySpec, STRING, type TableOf, VERSION_KEY } from "../../core/toml/key_spec.ts";
import { HOST_KEYS } from "../../hosts/keys.ts";
import { APPROVALS } from "./approvals.ts";
import { EVIDENCE_KEYS, REDACT_KEYS } from "./evidence.ts";
import { ROOTS } from "./roots.ts";
import { RUNTIME_KEYS } from "./runtime.ts";
import { SECRETS } from "./secrets.ts";
import { SERVE_KEYS } from "./serve.ts";
import { STATE } from "./state.ts";

const SIGNATURE_KEYS = {
  require: { ...FLAG, help: "Loads only signed manifests." },
  key: { ...STRING, help: "The signer's public key." },
  trust_bundle: { ...STRING, help: "A trust bundle." },
  domain: { ...STRING, help: "The signer's domain." },
  strict: { ...FLAG, help: "Refuses expired signatures, and those without the second signature." },
  enforce_chain: { ...FLAG, help: "Requires each new version to name the one before it." },
} as const;

const SECTIONS = {
  version: VERSION_KEY,
  types: TYPES,
  roots: ROOTS,
  runtime: { kind: "table", keys: RUNTIME_KEYS, help: "How programs are run." },
  evidence: { kind: "table", keys: EVIDENCE_KEYS, help: "Where output and the ledger are kept." },
  redact: { kind: "table", keys: REDACT_KEYS, help: "What else is kept out of output." },
  secrets: SECRETS,
  http: { kind: "table", keys: HTTP_CONFIG_KEYS, help: "How HTTP tools reach their hosts." },
  mcp: { kind: "table", keys: MCP_CONFIG_KEYS, help: "MCP servers that manifests may call." },
  browser: { kind: "table", keys: BROWSER_CONFIG_KEYS, help: "The browser." },
  signatures: { kind: "table", keys: SIGNATURE_KEYS, help: "Which manifests are trusted." },
  serve: { kind: "table", keys: SERVE_KEYS, help: "The MCP server." },
  approvals: APPROVALS,
  state: STATE,
  ...HOST_KEYS,
} as const;

export const CONFIG_KEYS: KeySpec = {
  kind: "table",
  keys: SECTIONS,
  help: "The operator's settings.",
};

/** `toolclad.toml`. Once a project has been read, every path in it is absolute. */
export type Config = TableOf<typeof SECTIONS>;

/** `[signatures]`. */
export type SignatureConfig = TableOf<typeof SIGNATURE_KEYS>;
