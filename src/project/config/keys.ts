import { CONSTRAINT_KEYS } from "../../core/args/keys.ts";
import {
  flag,
  integer,
  type KeySpec,
  listOf,
  mapOf,
  oneOf,
  REQUIRED,
  STRING,
  table,
  text,
} from "../../core/toml/key_spec.ts";

/** The one table of the keys of `toolclad.toml`. */
export const CONFIG_KEYS: KeySpec = table("The operator's settings.", {
  version: integer("The version of this file's format.", { min: 1, max: 1 }),
  types: mapOf(
    table("One custom type.", { base: text("A built-in type.", REQUIRED), ...CONSTRAINT_KEYS }),
    "Custom types, by name.",
  ),
  roots: mapOf(STRING, "Folders, by the names that manifests use."),
  runtime: table("How programs are run.", {
    path: listOf(STRING, "Absolute folders to add to the fixed PATH."),
    sandbox: oneOf(["required", "optional"], "required confines every tool."),
    sandbox_read: listOf(STRING, "Absolute paths that confined tools may also read."),
  }),
  evidence: table("Where output and the ledger are kept.", {
    dir: text("The evidence root."),
    sync: flag("Makes each record survive a power cut."),
    signing_key: text("A private key that signs the ledger's checkpoints."),
  }),
  mcp: table("MCP servers that manifests may call.", {
    servers: mapOf(
      table("One server.", {
        exec: listOf(STRING, "The argv of a stdio server.", { nonEmpty: true }),
        env: mapOf(STRING, "Its variables."),
        url: text("The URL of a streamable HTTP server."),
        headers: mapOf(STRING, "Its request headers."),
      }),
      "The servers, by name.",
    ),
  }),
  browser: table("The browser.", { executable: text("Chromium's name or path.") }),
  signatures: table("Which manifests are trusted.", {
    require: flag("Loads only signed manifests."),
    key: text("The signer's public key."),
    trust_bundle: text("A trust bundle."),
    domain: text("The signer's domain."),
    strict: flag("Refuses expired signatures, and those without the second signature."),
    enforce_chain: flag("Requires each new version to name the one before it."),
  }),
  serve: table("The MCP server.", {
    calls_per_minute: mapOf({ kind: "integer", min: 1 }, "Limits, by tool name."),
  }),
});
