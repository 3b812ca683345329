/** An integer or number schema as an argument. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import { type Form, numbersSaid, said } from "./forms.ts";
import { Inexpressible } from "./source.ts";

/** The next floating-point number above. */
function above(value: number): number {
  if (value === 0) return Number.MIN_VALUE;
  const float = Float64Array.of(value);
  new BigInt64Array(float.buffer)[0]! += value > 0 ? 1n : -1n;
  return float[0]!;
}

/** The least value that passes. With the sign -1 it is the greatest, by symmetry. */
function bound(form: Form, inclusive: string, exclusive: string, sign: 1 | -1): number {
  const whole = form.type === "integer";
  // OpenAPI 3.0 marks the inclusive keyword with a boolean; JSON Schema gives a number.
  const marked = { ...form, schemas: form.schemas.filter((schema) => schema[exclusive] === true) };
  const open = [...numbersSaid(form, exclusive), ...numbersSaid(marked, inclusive)];
  return sign * Math.max(
    ...numbersSaid(form, inclusive).map((n) => whole ? Math.ceil(sign * n) : sign * n),
    ...open.map((n) => whole ? Math.floor(sign * n) + 1 : above(sign * n)),
  );
}

export function boundsOf(form: Form): [least: number, greatest: number] {
  const width = said(form, "format").includes("int32") ? 2 ** 31 : Infinity;
  return [
    Math.max(bound(form, "minimum", "exclusiveMinimum", 1), -width),
    Math.min(bound(form, "maximum", "exclusiveMaximum", -1), width - 1),
  ];
}

/** Adds each rule that the argument does not enforce to `unchecked`. */
export function numberArgument(form: Form, unchecked: string[]): ArgDefinition {
  const [least, greatest] = boundsOf(form);
  if (least > greatest) throw new Inexpressible("its bounds admit no number");
  const whole = form.type === "integer";
  const bounds = Object.entries({ min: least, max: greatest }).flatMap(([key, value]) => {
    if (!Number.isFinite(value)) return [];
    if (!whole || Number.isSafeInteger(value)) return [[whole ? key : `${key}_float`, value]];
    unchecked.push(`the ${key}imum past 2^53`);
    return [];
  });
  const steps = numbersSaid(form, "multipleOf").filter((step) => !whole || step !== 1);
  unchecked.push(...steps.map((step) => `multipleOf ${step}`));
  return {
    type: form.type,
    ...Object.fromEntries(bounds),
    ...least < 0 && { allow_leading_dash: true },
  };
}
