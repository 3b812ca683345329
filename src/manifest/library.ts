/** The public functions that need no I/O. */
import { checkCustomTypes } from "../core/args/custom_types.ts";
import { declareArg, specFor } from "../core/args/declare.ts";
import { AS_DATA } from "../core/args/declare_all.ts";
import { refuseMetacharacters, refuseNul } from "../core/args/hygiene.ts";
import { type ArgDefinition, ARGS, type CustomTypes } from "../core/args/keys.ts";
import { resolveArgs, resolveArgsSync } from "../core/args/resolve.ts";
import type { ArgValue, ArgValues } from "../core/args/spec.ts";
import { checkArg, checkArgs, type CheckedArgs, type Surroundings } from "../core/args/validate.ts";
import type { Table } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import type { Resolver } from "../core/net/destination.ts";
import { requireHost } from "../core/net/host.ts";
import { requireInScope, type Scope } from "../core/net/scope.ts";
import { urlHost } from "../core/net/url.ts";
import { checkOptions } from "../core/options.ts";
import { Rejection } from "../core/rejection.ts";
import { quoted } from "../core/text.ts";
import { checkValue } from "../core/toml/check_keys.ts";
import { collectFindings } from "../core/toml/findings.ts";
import { compileManifest, type CompileOptions, contractOf } from "./compile.ts";
import type { Manifest } from "./keys.ts";
import { contractSchema, type McpSchema } from "./schema/mcp.ts";

/** What validation may be told in place of the operator's files. */
export interface ValidateOptions {
  /** The scope for arguments with `scope_check`. */
  readonly scope?: Scope | undefined;
  /** Looks up the names of `block_internal` arguments. Only the `Async` functions use it. */
  readonly resolver?: Resolver | undefined;
}

/** The options of a check on one value. */
export interface ValidateArgOptions extends ValidateOptions {
  /** Whether the value goes into `exec`, where `allow_whitespace` is honoured. */
  readonly execMode?: boolean | undefined;
  readonly customTypes?: CustomTypes | undefined;
}

/** With no files to look at, an argument that must be checked against them is refused. */
function withoutFiles({ scope }: ValidateOptions): Surroundings {
  return {
    scope: () => scope,
    locate(path, { type, definition: { root, kind } }) {
      if (type === "path" && root === undefined && kind === undefined) return path;
      throw new Rejection("must be checked against files", {
        help: "validate it with the full library",
      });
    },
  };
}

/** Checks one value against a definition that stands in no manifest. */
export function checkLoneArg(
  written: ArgDefinition & { readonly name?: string },
  value: unknown,
  options: ValidateArgOptions,
  around: Surroundings,
): { checked: CheckedArgs; pick(values: ArgValues): ArgValue } {
  const findings = collectFindings({ text: "" });
  const { name: _, ...keys } = written;
  const name = /^[A-Za-z\d][\w.-]*$/.test(written.name ?? "") ? written.name! : "value";
  const table = checkValue(ARGS, { [name]: keys }, ["args"], { findings, document: "argument" });
  const definition = (table as Table<ArgDefinition>)[name]!;
  const arg = declareArg(
    name,
    definition,
    checkCustomTypes(options.customTypes),
    ["args", name],
    findings.error,
  );
  findings.settle("invalid_manifest");
  // The caller has a value in hand, so only a text that may be empty is allowed to be.
  const mayBeEmpty = value === "" && ["string", "literal_text"].includes(arg.type) &&
    !definition.required;
  const usage = { ...AS_DATA, whitespaceHonoured: options.execMode === true };
  const spec = specFor({ ...arg, definition: { ...arg.definition, required: !mayBeEmpty } }, usage);
  const checked: CheckedArgs = { values: {}, targets: [], problems: [] };
  checkArg(value, spec, around, checked);
  return { checked, pick: (values) => Object.hasOwn(values, name) ? values[name]! : "" };
}

/** Parses and checks a manifest. Throws a `ToolCladError` that lists every fault. */
export function loadManifestFromString(text: string, options: CompileOptions = {}): Manifest {
  checkOptions(options, ["allowUnknownKeys", "customTypes"], "loadManifestFromString");
  const { allowUnknownKeys, customTypes } = options;
  return compileManifest(text, { allowUnknownKeys, customTypes }).manifest;
}

/** Validates a call's arguments, fills in defaults, and returns the values in their own types. */
export function validateArgs(
  manifest: Manifest,
  args: unknown,
  options: ValidateOptions = {},
): ArgValues {
  return resolveArgsSync(checkArgs(contractOf(manifest), args, withoutFiles(options)))
    .values;
}

/** Like {@link validateArgs}, and resolves the names of `block_internal` arguments. */
export async function validateArgsAsync(
  manifest: Manifest,
  args: unknown,
  options: ValidateOptions = {},
): Promise<ArgValues> {
  const checked = checkArgs(contractOf(manifest), args, withoutFiles(options));
  return (options.resolver
    ? await resolveArgs(checked, options.resolver)
    : resolveArgsSync(checked)).values;
}

/** The tool's MCP definition, with every constraint that JSON Schema can say. */
export function generateMcpSchema(manifest: Manifest): McpSchema {
  return contractSchema(contractOf(manifest));
}

function refusing(
  code: "invalid_arguments" | "out_of_scope",
  subject: string,
  check: () => void,
): void {
  try {
    check();
  } catch (thrown) {
    if (!(thrown instanceof Rejection)) throw thrown;
    throw new ToolCladError(
      code,
      thrown.forbidden ? thrown.message : `${subject} ${thrown.message}`,
    );
  }
}

/** Throws if the text holds a NUL or a shell metacharacter. */
export function checkInjection(text: string): void {
  refusing("invalid_arguments", "the value", () => {
    refuseNul(text);
    refuseMetacharacters(text);
  });
}

/** Throws unless a host name, an address, a CIDR or the host of a URL is in scope. */
export function checkScope(subject: string, scope: Scope | null | undefined): void {
  refusing("out_of_scope", `target ${quoted(subject)}`, () => {
    const scheme = /^([^:/]+):\/\//.exec(subject)?.[1];
    requireInScope(scheme ? urlHost(subject, [scheme]) : requireHost(subject), scope ?? {});
  });
}
