import type { ArgType } from "./arg_type.ts";
import { json } from "./json_type.ts";
import { cidr, ipAddress, scopeTarget, url } from "./network_types.ts";
import { boolean, enumeration, integer, number, port } from "./scalar_types.ts";
import type { DeclaredArg, TypeName } from "./spec.ts";
import { duration, literalText, msfOptions, path, string } from "./text_types.ts";

/** The one table of argument types. */
export const ARG_TYPES: Readonly<Record<TypeName, ArgType>> = {
  string,
  integer,
  number,
  port,
  boolean,
  enum: enumeration,
  scope_target: scopeTarget,
  url,
  path,
  ip_address: ipAddress,
  cidr,
  msf_options: msfOptions,
  credential_file: path,
  duration,
  regex_match: string,
  literal_text: literalText,
  json,
};

export function isTypeName(name: string): name is TypeName {
  return Object.hasOwn(ARG_TYPES, name);
}

export function isNetworkType(type: TypeName): boolean {
  return ARG_TYPES[type].host !== undefined;
}

export function isPathType(type: TypeName): boolean {
  return ARG_TYPES[type] === path;
}

/** Whether a value may hold quotes and metacharacters, so that only some places can take it. */
export function isFreeText({ type, definition }: DeclaredArg): boolean {
  return type === "literal_text" || type === "json" || definition.allow_any_name === true;
}

/** Whether `""` can be a value of the type, where `allow_empty` asks for it. */
export function takesEmptyText(type: TypeName): boolean {
  return ARG_TYPES[type].plainText === true || type === "enum" || type === "json";
}
