import { checkHeaderName } from "../../backends/http/request.ts";
import { checkOrigin, originOf } from "../../backends/http/url.ts";
import type { McpServerConfig } from "../../backends/mcp/keys.ts";
import { checkTypes } from "../../core/args/custom_types.ts";
import { Rejection } from "../../core/rejection.ts";
import { compileSecretText } from "../../core/template/environment.ts";
import { quoted } from "../../core/text.ts";
import { checkValue } from "../../core/toml/check_keys.ts";
import { collectFindings } from "../../core/toml/findings.ts";
import { parseToml } from "../../core/toml/parse.ts";
import type { Report, Source } from "../../core/toml/source.ts";
import { type Config, CONFIG_KEYS } from "./keys.ts";
import { checkRoots } from "./roots.ts";
import { checkRuntime } from "./runtime.ts";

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

/** Parses and checks `toolclad.toml`. Its paths are left as they were written. */
export function parseConfig(source: Source): Config {
  const data = parseToml(source, "invalid_config");
  const findings = collectFindings(source);
  const { error } = findings;
  const check = { findings, document: "toolclad.toml" };
  const config = checkValue(CONFIG_KEYS, data, [], check) as Config;
  checkTypes(config.types ?? {}, error);
  checkRoots(config.roots ?? {}, error);
  checkRuntime(config.runtime ?? {}, error);
  for (const [name, server] of Object.entries(config.mcp?.servers ?? {})) {
    checkServer(name, server, error);
  }
  findings.settle("invalid_config");
  return config;
}
