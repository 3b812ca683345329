import type { DeclaredArg } from "../../core/args/spec.ts";
import { own } from "../../core/data.ts";
import { Rejection } from "../../core/rejection.ts";
import { compileSecretText } from "../../core/template/environment.ts";
import { quoted, suggestion } from "../../core/text.ts";
import type { Findings } from "../../core/toml/findings.ts";
import type { KeyPath, Report } from "../../core/toml/source.ts";
import type { Compiled } from "../backend.ts";
import { checkHeaderName } from "../http/spec.ts";
import { checkOrigin, originOf } from "../http/url.ts";
import type { McpSection, McpServerConfig } from "./keys.ts";

export interface McpSpec extends Compiled {
  readonly section: McpSection;
}

export function compileMcp(
  section: McpSection,
  args: ReadonlyMap<string, DeclaredArg>,
  { error }: Findings,
): McpSpec {
  const at = (arg: string): KeyPath => ["mcp", "field_map", arg];
  const sent = new Set<string>();
  for (const arg of args.keys()) {
    const name = own(section.field_map, arg) ?? arg;
    if (sent.has(name)) {
      error(at(arg), `two arguments would be sent as ${quoted(name)}`, "map one elsewhere");
    }
    sent.add(name);
  }
  for (const arg of Object.keys(section.field_map ?? {}).filter((name) => !args.has(name))) {
    const help = suggestion(arg, args.keys()) ?? "its keys are this manifest's arguments";
    error(at(arg), `field_map names the undeclared argument ${quoted(arg)}`, help);
  }
  return { section };
}

/** Checks one `[mcp.servers.NAME]` of `toolclad.toml`. */
export function checkServer(name: string, server: McpServerConfig, report: Report): void {
  const at = ["mcp", "servers", name];
  const { exec, env, url, headers } = server;
  if (exec ? url !== undefined || headers : url === undefined || env) {
    const message = `MCP server ${quoted(name)} must be either a program or a URL`;
    report(at, message, "give exec with env, or url with headers");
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
