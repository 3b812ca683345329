import type { ArgValues } from "../../core/args/spec.ts";
import { mapValues, own } from "../../core/data.ts";
import { expandSecrets, splitPlaceholders } from "../../core/template/placeholders.ts";
import type { Planning } from "../backend.ts";
import { checkHeaderValue } from "../http/spec.ts";
import { unencoded } from "../http/url.ts";
import { outgoing } from "../program.ts";
import type { BackendRequest } from "../runner.ts";
import type { McpConfig, McpServerConfig } from "./keys.ts";
import type { McpSpec } from "./spec.ts";

export interface McpRequest extends BackendRequest {
  readonly server: string;
  readonly tool: string;
  readonly args: ArgValues;
  /** The keys of `args` that hold numbers, of which one past 2^53 is a string of digits. */
  readonly numeric: readonly string[];
  /** In place of `launch`, for a server with a URL. */
  readonly remote?: Required<Pick<McpServerConfig, "url" | "headers">> | undefined;
}

/** How to reach a server that the operator declared. */
export function serverAccess(
  { exec, env = {}, url, headers = {} }: McpServerConfig,
  planning: Pick<Planning, "secret" | "launch">,
): Pick<McpRequest, "launch" | "remote"> {
  const { secret } = planning;
  const expand = (text: string): string => expandSecrets(splitPlaceholders(text), secret);
  if (exec) {
    const launch = planning.launch(exec.map(expand), mapValues(env, expand));
    return { launch: launch.confinement ? launch : { ...launch, cwd: launch.projectRoot } };
  }
  return {
    remote: {
      url: expandSecrets(splitPlaceholders(url!), (name) => unencoded(secret(name))),
      headers: mapValues(headers, (text, name) => checkHeaderValue(name, expand(text))),
    },
  };
}

/** A call to a server that the operator has not declared is only previewed. */
export function planMcp({ section }: McpSpec, planning: Planning<McpConfig>): McpRequest {
  const { server, tool, field_map } = section;
  const keyOf = (name: string): string => own(field_map, name) ?? name;
  const mapped = Object.entries(outgoing(planning)).map(([name, value]) => [keyOf(name), value]);
  const numeric = [...planning.operation.args.values()]
    .filter(({ type, definition }) =>
      /^(integer|number)$/.test(type) && definition.join === undefined
    )
    .map(({ name }) => keyOf(name));
  const declared = own(planning.config?.servers, server);
  const outcome = { status: "delegation_preview", output: new Uint8Array() } as const;
  const access = declared ? serverAccess(declared, planning) : { outcome };
  return { server, tool, args: Object.fromEntries(mapped), numeric, ...access };
}
