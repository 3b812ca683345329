/** Keys that an argument may have, but that do nothing there. Each is a warning at every load. */
import { own } from "../data.ts";
import type { KeyPath, Report } from "../toml/source.ts";
import type { ArgDefinition } from "./keys.ts";
import type { ArgSpec, TypeName } from "./spec.ts";
import { ARG_TYPES, isNetworkType, takesEmptyText } from "./types.ts";

type Key = keyof ArgDefinition;

const NUMBERS: readonly TypeName[] = ["integer", "number", "port"];
const TEXTS: readonly TypeName[] = ["string", "regex_match", "path", "credential_file"];

/** The types on which a key means something. An enum's members and free text need no permission. */
const TYPES_OF: Partial<Record<Key, readonly TypeName[]>> = {
  min: NUMBERS,
  max: NUMBERS,
  clamp: NUMBERS,
  min_float: ["number"],
  max_float: ["number"],
  schemes: ["url"],
  allow_underscore: ["scope_target"],
  allow_leading_dash: [...TEXTS, "literal_text", "enum", "integer", "number"],
  allow_leading_at: [...TEXTS, "literal_text", "enum"],
  allow_whitespace: [...TEXTS, "literal_text", "enum", "url", "msf_options"],
};

/** Why a key that is set does nothing, and what to do about it. */
function idleness(key: Key, spec: ArgSpec): [why: string, help: string] | undefined {
  const { type, definition } = spec;
  const onType = `the type ${type} ignores it`;
  const types = own(TYPES_OF, key);
  if (types && !types.includes(type)) return [onType, `remove it, or use ${types.join(", ")}`];
  const { min, max, min_float, max_float } = definition;
  switch (key) {
    case "allow_empty":
      return definition.list || takesEmptyText(type)
        ? undefined
        : [`the type ${type} has no empty value`, "remove it, or use allow_null"];
    case "follow_link":
      return definition.root === undefined
        ? ["only a path with a root is followed", "add a root, or remove it"]
        : undefined;
    case "pattern":
    case "reject_pattern":
      return ARG_TYPES[type].closed && [onType, "remove it, and list the values in allowed"];
    case "pattern_description":
      return (definition.pattern ?? definition.reject_pattern) === undefined
        ? ["there is no pattern", "add the pattern, or move the text to description"]
        : undefined;
    case "min":
    case "max":
      return type === "number" && definition[`${key}_float`] !== undefined
        ? [`${key}_float takes its place`, "keep one of them"]
        : undefined;
    case "clamp":
      return (min ?? max ?? min_float ?? max_float) === undefined
        ? ["there is no bound", "add min or max, or remove it"]
        : undefined;
    case "block_internal":
      // In a request, any argument that sets it holds the URL's own host to it.
      return isNetworkType(type) || spec.remote
        ? undefined
        : [onType, "use scope_target, url, ip_address or cidr, or remove it"];
    case "sanitize":
      // Every other type is always checked for what this key asks.
      return type === "literal_text" && definition.sanitize!.length > 0
        ? ["literal_text is kept exactly", "use the type string, or remove it"]
        : undefined;
  }
  return undefined;
}

export function warnOfIdleKeys(spec: ArgSpec, at: KeyPath, warn: Report): void {
  const report = (key: string, why: string, help: string): void =>
    warn([...at, key], `${key} has no effect on argument '${spec.name}': ${why}`, help);
  for (const [key, value] of Object.entries(spec.definition)) {
    const isSet = value !== undefined && (value !== false || key === "follow_link");
    const idle = isSet && idleness(key as Key, spec);
    if (idle) report(key, ...idle);
  }
  for (const key of spec.overridden ?? []) {
    const why = `the type ${spec.definition.type} sets its own`;
    report(key, why, `remove it, or use the type ${spec.type} with every constraint written out`);
  }
}
