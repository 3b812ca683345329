/**
 * Lets an AI agent use real tools without writing a shell command.
 *
 * ```ts
 * import { execute, loadManifest } from "@toolclad/cli/mod";
 *
 * const whois = loadManifest("tools/whois_lookup.clad.toml");
 * const envelope = await execute(whois, { target: "example.com" });
 * console.log(envelope.status, envelope.results);
 * ```
 *
 * @module
 */
export {
  buildCommand,
  buildCommandArgv,
  type BuiltCommand,
  execute,
  executeHttp,
  executeMcp,
  type ExecuteOptions,
  injectTemplateVars,
  openToolbox,
} from "./src/toolbox/library/execute.ts";
export {
  discoverCustomTypes,
  discoverScope,
  loadCustomTypes,
  loadManifest,
  loadManifestFromString,
  loadManifestWithOptions,
  loadScopeFile,
} from "./src/toolbox/library/load.ts";
export {
  validateArg,
  validateArgAsync,
  validateArgIn,
  validateArgInAsync,
  validateArgs,
  validateArgsAsync,
  validateArgWithCustomTypes,
  validateArgWithCustomTypesAsync,
} from "./src/toolbox/library/validate.ts";
export { checkInjection, checkScope, generateMcpSchema } from "./src/manifest/library.ts";
export { createMcpHandler } from "./src/server/library.ts";
export { type AgentTool, agentTools, type AgentToolsOptions } from "./src/server/agent_tools.ts";
export { validateJsonSchema } from "./src/core/schema/validate.ts";
export { tokenizeTemplate } from "./src/core/template/tokenize.ts";
export { type ErrorCode, PolicyGateError, type Problem, ToolCladError } from "./src/core/errors.ts";
export {
  approveGate,
  defaultGate,
  type Gate,
  type GateContext,
  GateDecision,
} from "./src/policy/gate.ts";

export type { Handler } from "./src/backends/runner.ts";
export type { ArgValue, ArgValues } from "./src/core/args/spec.ts";
export type { Resolver } from "./src/core/net/destination.ts";
export type { DryRun, Envelope, Status } from "./src/core/envelope.ts";
export type { ArgDefinition, CustomTypes } from "./src/core/args/keys.ts";
export type { Manifest } from "./src/manifest/keys.ts";
export type { Scope } from "./src/core/net/scope.ts";
export type { McpSchema } from "./src/manifest/schema/mcp.ts";
export type { LoadOptions } from "./src/project/options.ts";
export type { CallOptions } from "./src/pipeline/options.ts";
export type { McpCaller, McpHandler, McpHandlerOptions } from "./src/server/library_types.ts";
export type { Tool, Toolbox, ToolboxOptions } from "./src/toolbox/types.ts";
