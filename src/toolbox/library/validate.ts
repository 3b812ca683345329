import type { ArgDefinition, CustomTypes } from "../../core/args/keys.ts";
import { resolveArgs, resolveArgsSync } from "../../core/args/resolve.ts";
import type { ArgValue, ArgValues } from "../../core/args/spec.ts";
import { checkArgs, type CheckedArgs } from "../../core/args/validate.ts";
import type { Resolver } from "../../core/net/destination.ts";
import { checkOptions } from "../../core/options.ts";
import type { Manifest } from "../../manifest/keys.ts";
import {
  checkLoneArg,
  type ValidateArgOptions,
  type ValidateOptions,
} from "../../manifest/library.ts";
import { refusing } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import type { OperatorOptions } from "../../project/options.ts";
import { locatePath } from "../../project/roots.ts";
import { snapshotOf } from "../../project/snapshot.ts";
import { bindingOf } from "./load.ts";

/** The options of a check on a call's arguments. Without `scope`, the project's own applies. */
export type ValidateArgsOptions = ValidateOptions & Pick<OperatorOptions, "roots">;

function resolverOf({ resolver }: ValidateOptions): Resolver {
  return resolver ?? ((host) => platform.resolveHost(host));
}

function checkAll(manifest: Manifest, args: unknown, options: ValidateArgsOptions): CheckedArgs {
  checkOptions(options, ["scope", "resolver", "roots"], "validateArgs");
  return refusing(() => {
    const { contract, project } = bindingOf(manifest);
    const snapshot = snapshotOf(project, options);
    return checkArgs(contract, args, {
      ...snapshot,
      scope: () => options.scope ?? snapshot.scope(),
    });
  });
}

function checkOne(
  definition: ArgDefinition,
  value: unknown,
  options: ValidateArgOptions,
): ReturnType<typeof checkLoneArg> {
  checkOptions(options, ["scope", "resolver", "execMode", "customTypes"], "validateArgIn");
  return checkLoneArg(definition, value, options, {
    scope: () => options.scope ?? undefined,
    locate: (path, spec) => locatePath(path, spec, {}, []),
  });
}

/**
 * Validates a call's arguments, fills in defaults, and returns the values in their own types: the
 * fence for `dispatch = "callback"`. It does no DNS, so it refuses a `block_internal` host name.
 */
export function validateArgs(
  manifest: Manifest,
  args: unknown,
  options: ValidateArgsOptions = {},
): ArgValues {
  return resolveArgsSync(checkAll(manifest, args, options)).values;
}

/** Like {@link validateArgs}, and resolves the names of `block_internal` arguments. */
export async function validateArgsAsync(
  manifest: Manifest,
  args: unknown,
  options: ValidateArgsOptions = {},
): Promise<ArgValues> {
  return (await resolveArgs(checkAll(manifest, args, options), resolverOf(options))).values;
}

/** Validates one value, with a scope, custom types or the rules of `exec`. */
export function validateArgIn(
  definition: ArgDefinition,
  value: unknown,
  options: ValidateArgOptions = {},
): ArgValue {
  const { checked, pick } = checkOne(definition, value, options);
  return pick(resolveArgsSync(checked).values);
}

/** Like {@link validateArgIn}, and resolves a `block_internal` host name. */
export async function validateArgInAsync(
  definition: ArgDefinition,
  value: unknown,
  options: ValidateArgOptions = {},
): Promise<ArgValue> {
  const { checked, pick } = checkOne(definition, value, options);
  return pick((await resolveArgs(checked, resolverOf(options))).values);
}

/** Validates one value and returns its canonical form. It refuses a `block_internal` host name. */
export function validateArg(definition: ArgDefinition, value: unknown): ArgValue {
  return validateArgIn(definition, value);
}

/** Like {@link validateArg}, and resolves a `block_internal` host name. */
export function validateArgAsync(definition: ArgDefinition, value: unknown): Promise<ArgValue> {
  return validateArgInAsync(definition, value);
}

/** Validates one value whose type may be a custom one. */
export function validateArgWithCustomTypes(
  definition: ArgDefinition,
  value: unknown,
  customTypes: CustomTypes,
): ArgValue {
  return validateArgIn(definition, value, { customTypes });
}

/** Like {@link validateArgWithCustomTypes}, and resolves a `block_internal` host name. */
export function validateArgWithCustomTypesAsync(
  definition: ArgDefinition,
  value: unknown,
  customTypes: CustomTypes,
): Promise<ArgValue> {
  return validateArgInAsync(definition, value, { customTypes });
}
