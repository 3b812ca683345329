import type { ArgValue, DeclaredArg } from "../args/spec.ts";
import type { ToolCladError } from "../errors.ts";
import { refusal } from "../problems.ts";

/** A list with `join` is one value wherever it goes. */
export function joined(arg: DeclaredArg, value: ArgValue): ArgValue {
  const { join } = arg.definition;
  return join !== undefined && Array.isArray(value) ? value.join(join) : value;
}

/** The refusal for a place that cannot be filled because an optional argument was not given. */
export function absentValue(name: string, place: string): ToolCladError {
  return refusal("invalid_arguments", [{
    key: name,
    message: `argument '${name}' is absent, but ${place} needs it`,
    help: `give a value for '${name}'`,
  }]);
}
