/** What every call of a tool needs, whatever its arguments. */
import { installedBrowser } from "../../backends/browser/program.ts";
import type { McpServerConfig } from "../../backends/mcp/keys.ts";
import { programPath } from "../../core/template/command.ts";
import {
  placeholderNames,
  secretName,
  splitPlaceholders,
} from "../../core/template/placeholders.ts";
import { allArgs, type Contract } from "../../manifest/contract.ts";
import { rootsOf } from "../../pipeline/confinement.ts";
import type { ProgramPlaces } from "../../process/launch.ts";
import { DEFAULT_ROOT } from "../../project/roots.ts";
import type { Setting } from "../../project/snapshot.ts";

export function rootsNeeded(contract: Contract, { roots }: Setting): string[] {
  const ofArgs = contract.operations.flatMap(allArgs).flatMap((
    { type, definition: { root, kind } },
  ) => root ?? (kind && type === "path" ? DEFAULT_ROOT : []));
  return [...rootsOf(contract, roots), ...ofArgs];
}

export function secretsNeeded(contract: Contract, server: McpServerConfig = {}): string[] {
  const { exec = [], env = {}, url = "", headers = {} } = server;
  const serverTexts = [...exec, ...Object.values(env), url, ...Object.values(headers)];
  return [
    ...contract.request?.used ?? [],
    ...contract.command?.env.flatMap(([, parts]) => placeholderNames(parts)) ?? [],
    ...serverTexts.flatMap((text) => placeholderNames(splitPlaceholders(text))),
  ].flatMap((name) => secretName(name) ?? []);
}

/** The program that a tool starts, if it starts one. */
export function programNeeded(
  { backend, command }: Contract,
  server: McpServerConfig | undefined,
  { project }: Setting,
  places: ProgramPlaces,
): string | undefined {
  if (backend === "mcp") return server?.exec?.[0];
  if (backend === "browser") return project.config.browser?.executable ?? installedBrowser(places);
  if (backend !== "command" && backend !== "session") return undefined;
  return programPath(command!);
}
