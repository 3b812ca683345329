/** Checks an argument's keys against its type and against each other. */
import { DANGEROUS_SCHEMES } from "../net/url.ts";
import { checkSchema } from "../schema/check.ts";
import { quoted } from "../text.ts";
import type { KeyPath, Report } from "../toml/source.ts";
import type { ArgDefinition } from "./keys.ts";
import type { DeclaredArg, TypeName } from "./spec.ts";
import { ARG_TYPES, isNetworkType, isPathType } from "./types.ts";

const isText = (type: TypeName): boolean => !ARG_TYPES[type].bare && type !== "enum";

/** Keys that would promise a check that other types do not make. */
const TYPED_KEYS: readonly (readonly [keyof ArgDefinition, (type: TypeName) => boolean, string])[] =
  [
    ["scope_check", isNetworkType, "scope_target, url, ip_address or cidr"],
    ["root", isPathType, "path or credential_file"],
    ["kind", isPathType, "path or credential_file"],
    ["multiline", (type) => type === "literal_text", "literal_text"],
    ["allow_query", (type) => type === "url", "url"],
    ["schema", (type) => type === "json", "json"],
    ["max_depth", (type) => type === "json", "json"],
    ["max_length", isText, "a type of text"],
  ];

export function checkConstraints(
  { name, type, definition }: DeclaredArg,
  at: KeyPath,
  report: Report,
): void {
  const fault = (key: string, rule: string, help: string): void =>
    report([...at, key], `argument ${quoted(name)} ${rule}`, help);
  for (const [key, applies, types] of TYPED_KEYS) {
    const custom = key === "scope_check" && type !== definition.type;
    if (!definition[key] || (applies(type) && !custom)) continue;
    const message = `${key} is not supported for type ${quoted(definition.type)} (argument ${
      quoted(name)
    })`;
    report([...at, key], message, `use ${types}, or remove ${key}`);
  }
  if ((type === "enum" || definition.allowed) && !definition.allowed?.length) {
    fault("allowed", "has no allowed values", 'add allowed = ["a", "b"]');
  }
  if (type === "regex_match" && definition.pattern === undefined) {
    fault("type", "is a regex_match, which requires a pattern", "add pattern = '...'");
  }
  const { min, max, min_float = min, max_float = max } = definition;
  if ((min_float ?? -Infinity) > (max_float ?? Infinity)) {
    fault("min", "has a minimum above its maximum", "swap them");
  }
  if (definition.schemes?.every((scheme) => DANGEROUS_SCHEMES.includes(scheme.toLowerCase()))) {
    fault("schemes", "lists no scheme that can be allowed", "list one, or remove schemes");
  }
  if (definition.list && definition.max_items === undefined) {
    fault("list", "is a list, which requires max_items", "add max_items = 20, or another bound");
  }
  for (const key of ["max_items", "join"] as const) {
    if (!definition.list && definition[key] !== undefined) {
      fault(key, `sets ${key} but is not a list`, "add list = true");
    }
  }
  for (const key of ["allow_any_name", "allow_absolute"] as const) {
    if (definition[key] && definition.root === undefined) {
      fault(key, `sets ${key} but has no root`, 'add root = "workspace"');
    }
  }
  if (type === "port" && ((min ?? 1) > 65535 || (max ?? 1) < 1)) {
    fault(min === undefined ? "max" : "min", "has bounds that admit no port", "use 1 to 65535");
  }
  if (type === "json") {
    checkSchema(definition.schema ?? {}, [...at, "schema"], report);
    for (const key of ["list", "allowed"] as const) {
      if (definition[key]) fault(key, `is json, which takes no ${key}`, "say it in the schema");
    }
  }
  if (definition.sensitive && (type === "json" || definition.allow_null)) {
    fault(
      "sensitive",
      "is sensitive, so it must be text",
      "give the secret part an argument of its own",
    );
  }
  if (definition.join === "") fault("join", "has an empty separator", 'write join = ","');
  if (definition.sensitive && definition.default !== undefined) {
    fault("default", "is sensitive, but schemas would show its default", "use a secret instead");
  }
}
