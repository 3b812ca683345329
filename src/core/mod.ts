/**
 * Loading from a string, validation and schemas, with no I/O: for workers, browsers and callback
 * dispatch.
 *
 * @module
 */
export {
  generateMcpSchema,
  loadManifestFromString,
  validateArgs,
  validateArgsAsync,
  type ValidateOptions,
} from "../manifest/library.ts";
export { validateJsonSchema } from "./schema/validate.ts";
export { type ErrorCode, type Problem, ToolCladError } from "./errors.ts";
export type { ArgValue, ArgValues } from "./args/spec.ts";
export type { Resolver } from "./net/destination.ts";
export type { ArgDefinition, CustomTypes } from "./args/keys.ts";
export type { Manifest } from "../manifest/keys.ts";
export type { Scope } from "./net/scope.ts";
export type { McpSchema } from "../manifest/schema/mcp.ts";
