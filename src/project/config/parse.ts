import { declarePattern } from "../../core/args/declare.ts";
import { ARG_TYPES, isTypeName } from "../../core/args/types.ts";
import { deepFreeze } from "../../core/data.ts";
import type { Report, Source } from "../../manifest/contract.ts";
import { checkName } from "../../manifest/rules.ts";
import type { CustomType, CustomTypes } from "../../manifest/types.ts";
import { Rejection } from "../../core/rejection.ts";
import { compileSecretText } from "../../core/template/environment.ts";
import { checkHeaderName } from "../../backends/http/request.ts";
import { checkOrigin, originOf } from "../../backends/http/url.ts";
import { quoted, suggestion } from "../../core/text.ts";
import { checkValue } from "../../core/toml/check_keys.ts";
import { collectFindings } from "../../core/toml/findings.ts";
import { parseToml } from "../../core/toml/parse.ts";
import { CONFIG_KEYS } from "./keys.ts";
import type { Config, McpServerConfig } from "./types.ts";

const checkedTypes = new WeakSet<CustomTypes>();

function checkType(name: string, { base, pattern }: CustomType, report: Report): void {
  if (isTypeName(name)) {
    report(["types", name], `custom type '${name}' shadows a built-in type`, "choose another name");
  }
  if (!isTypeName(base)) {
    const builtIn = Object.keys(ARG_TYPES);
    const help = suggestion(base, builtIn) ?? `use one of ${builtIn.join(", ")}`;
    report(
      ["types", name, "base"],
      `the base ${quoted(base)} of type ${quoted(name)} is not built in`,
      help,
    );
  }
  if (pattern !== undefined) declarePattern(pattern, ["types", name, "pattern"], report);
}

function checkServer(name: string, server: McpServerConfig, report: Report): void {
  const at = ["mcp", "servers", name];
  const { exec, env, url, headers } = server;
  if (exec ? url !== undefined || headers : url === undefined || env) {
    report(
      at,
      `MCP server ${quoted(name)} must be either a program or a URL`,
      "give exec with env, or url with headers",
    );
  }
  for (const text of exec ?? []) compileSecretText(text, [...at, "exec"], report);
  for (const [key, text] of Object.entries(env ?? {})) {
    compileSecretText(text, [...at, "env", key], report);
  }
  for (const [key, text] of Object.entries(headers ?? {})) {
    checkHeaderName(key, [...at, "headers", key], report);
    compileSecretText(text, [...at, "headers", key], report);
  }
  if (url === undefined) return;
  compileSecretText(url, [...at, "url"], report);
  try {
    checkOrigin(originOf(url), false);
  } catch (thrown) {
    if (!(thrown instanceof Rejection)) throw thrown;
    report([...at, "url"], `${at.join(".")}.url: ${thrown.message}`, thrown.help);
  }
}

function checkConfig(data: unknown, source: Source): Config {
  const findings = collectFindings(source);
  const { error } = findings;
  const config = checkValue(CONFIG_KEYS, data, [], {
    findings,
    document: "toolclad.toml",
  }) as Config;
  for (const [name, type] of Object.entries(config.types ?? {})) checkType(name, type, error);
  for (const [name, server] of Object.entries(config.mcp?.servers ?? {})) {
    checkServer(name, server, error);
  }
  for (const [name, dir] of Object.entries(config.roots ?? {})) {
    checkName("root", name, ["roots", name], error);
    if (dir === "" || dir.startsWith("~")) {
      error(
        ["roots", name],
        `the root '${name}' is ${quoted(dir)}, which is not expanded`,
        "write the path out",
      );
    }
  }
  for (const key of ["path", "sandbox_read"] as const) {
    for (const path of config.runtime?.[key] ?? []) {
      if (/^\/[^:]*$|^[A-Za-z]:[\\/]/.test(path)) continue;
      error(
        ["runtime", key],
        `${quoted(path)} in runtime.${key} is not one absolute path`,
        "start it with /",
      );
    }
  }
  findings.settle("invalid_config");
  if (config.types) checkedTypes.add(deepFreeze(config.types));
  return config;
}

/** Parses and checks `toolclad.toml`. Its paths are left as they were written. */
export function parseConfig(source: Source): Config {
  return checkConfig(parseToml(source, "invalid_config"), source);
}

/** Checks custom types that a program built by hand; those of a file have been checked. */
export function checkCustomTypes(types: CustomTypes | undefined): CustomTypes {
  if (!types) return {};
  return checkedTypes.has(types) ? types : checkConfig({ types }, { text: "" }).types!;
}
