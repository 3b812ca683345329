/** The types whose values are numbers, booleans or members of a list. */
import type { Scalar } from "../data.ts";
import { DECIMAL, WHOLE } from "../numbers.ts";
import { Rejection } from "../rejection.ts";
import type { ArgType } from "./arg_type.ts";
import { checkStart } from "./hygiene.ts";
import type { ArgSpec } from "./spec.ts";

type Bounds = readonly [least: number | undefined, greatest: number | undefined];

const integerBounds = ({ definition }: ArgSpec): Bounds => [definition.min, definition.max];
const numberBounds = ({ definition }: ArgSpec): Bounds => [
  definition.min_float ?? definition.min,
  definition.max_float ?? definition.max,
];

function portBounds({ definition: { min = 1, max = 65535 } }: ArgSpec): Bounds {
  return [Math.max(min, 1), Math.min(max, 65535)];
}

function exactly(text: string): number | bigint {
  const value = Number(text);
  return WHOLE.test(text) && !Number.isSafeInteger(value) ? BigInt(text) : value;
}

function bounded(given: number | bigint, [least, greatest]: Bounds, spec: ArgSpec): Scalar {
  let value = given;
  if (least !== undefined && value < least) {
    if (!spec.definition.clamp) throw new Rejection(`is below minimum ${least}`);
    value = least;
  }
  if (greatest !== undefined && value > greatest) {
    if (!spec.definition.clamp) throw new Rejection(`exceeds maximum ${greatest}`);
    value = greatest;
  }
  if (value < 0) checkStart("-", spec);
  // Adding zero turns -0 into 0.
  return typeof value === "bigint" ? String(value) : value + 0;
}

/** The bounds as a caller meets them: without `allow_leading_dash` nothing negative passes. */
function effective([least, greatest]: Bounds, spec: ArgSpec): Bounds {
  return [spec.refuseLeadingDash ? Math.max(least ?? 0, 0) : least, greatest];
}

function numeric(
  type: "integer" | "number",
  noun: string,
  grammar: RegExp,
  boundsOf: (spec: ArgSpec) => Bounds,
): ArgType {
  return {
    bare: true,
    parse(text, spec) {
      const value = grammar.test(text) ? exactly(text) : NaN;
      if (typeof value === "number" && !Number.isFinite(value)) {
        throw new Rejection(`must be ${noun}`);
      }
      return bounded(value, boundsOf(spec), spec);
    },
    accepts(spec) {
      const [least, greatest] = effective(boundsOf(spec), spec);
      if (least === undefined) return greatest === undefined ? noun : `${noun} up to ${greatest}`;
      return greatest === undefined
        ? `${noun}, ${least} or more`
        : `${noun} from ${least} to ${greatest}`;
    },
    schema(spec) {
      const [minimum, maximum] = effective(boundsOf(spec), spec);
      return {
        type,
        ...minimum !== undefined && { minimum },
        ...maximum !== undefined && { maximum },
      };
    },
  };
}

export const integer: ArgType = numeric("integer", "an integer", WHOLE, integerBounds);
export const number: ArgType = numeric("number", "a finite number", DECIMAL, numberBounds);

export const port: ArgType = {
  bare: true,
  parse(text, spec) {
    const value = /^\d+$/.test(text) ? Number(text) : 0;
    if (value < 1 || value > 65535) throw new Rejection("must be a port in the range 1-65535");
    return bounded(value, portBounds(spec), spec);
  },
  accepts: (spec) => `an integer from ${portBounds(spec).join(" to ")}`,
  schema(spec) {
    const [minimum, maximum] = portBounds(spec);
    return { type: "integer", minimum, maximum };
  },
};

export const boolean: ArgType = {
  closed: true,
  bare: true,
  parse(text) {
    if (!/^(?:true|false)$/i.test(text)) throw new Rejection("must be a boolean");
    return text.toLowerCase() === "true";
  },
  accepts: () => "true or false",
  schema: () => ({ type: "boolean" }),
};

/** The member of `allowed` that is written like this. */
export function member(text: string, spec: ArgSpec): Scalar {
  const found = spec.definition.allowed?.find((allowed) => String(allowed) === text);
  if (found === undefined) throw new Rejection("is not one of the allowed values");
  return found;
}

export const enumeration: ArgType = {
  closed: true,
  parse: member,
  accepts: ({ definition }) => `one of: ${definition.allowed?.join(", ")}`,
  schema({ definition: { allowed = [] } }) {
    if (allowed.every(Number.isInteger)) return { type: "integer", enum: [...allowed] };
    const kinds = new Set(allowed.map((value) => typeof value));
    if (kinds.size > 1) return { type: "string", enum: allowed.map(String) };
    return { type: typeof allowed[0], enum: [...allowed] };
  },
};
