/** The tools that are measured. */
import { stringifyToml } from "../../src/core/toml/library.ts";

interface Sections {
  readonly tool?: object;
  readonly args?: object;
  readonly output?: object;
}

/** The text of a manifest that runs `exec`. */
export function manifest(name: string, exec: string[], sections: Sections = {}): string {
  const { tool, args = {}, output = {} } = sections;
  const about = { name, binary: exec[0], description: `Runs ${exec[0]}`, timeout_seconds: 600 };
  return stringifyToml({ tool: { ...about, ...tool }, args, command: { exec }, output });
}

export function echoManifest(tool: object = {}): string {
  const args = { message: { type: "string", required: true } };
  return manifest("echo", ["echo", "{message}"], { tool, args });
}

export function mixedManifest(name: string): string {
  const args = {
    label: { type: "string", required: true, pattern: "^[a-z][a-z0-9_]*$" },
    count: { type: "integer", required: true, min: 1, max: 100 },
    port: { type: "port", required: true },
    mode: { type: "enum", required: true, allowed: ["fast", "normal", "slow"] },
    address: { type: "ip_address", required: true },
    link: { type: "url", required: true, schemes: ["https"] },
  };
  return manifest(name, ["echo", ...Object.keys(args).map((arg) => `{${arg}}`)], { args });
}

/** Prints a file, which is parsed as `format`. */
export function parsingManifest(file: string, format: string, mostMiB = 128): string {
  return manifest("parse", ["cat", file], { output: { format, max_bytes: mostMiB * 2 ** 20 } });
}
