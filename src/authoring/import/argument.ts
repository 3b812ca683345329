/** The forms of one value as one argument. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import type { Scalar } from "../../core/data.ts";
import { compilePattern } from "../../core/pattern.ts";
import { type Form, listedValues, numbersSaid, said } from "./forms.ts";
import { boundsOf, numberArgument } from "./number_argument.ts";
import { Inexpressible } from "./source.ts";
import { lengthsOf, type Place, textArgument } from "./text_argument.ts";

/** Keywords that constrain a value in ways that no argument can. */
const BEYOND_REACH = [
  "not",
  "if",
  "contains",
  "dependencies",
  "dependentRequired",
  "dependentSchemas",
  "patternProperties",
  "propertyNames",
  "$dynamicRef",
];

const BOUNDS = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];

export function keywordsBeyondReach(form: Form): string[] {
  return [
    ...BEYOND_REACH.filter((keyword) => said(form, keyword).length > 0)
      .map((keyword) => `the keyword '${keyword}'`),
    ...BOUNDS.filter((keyword) => said(form, keyword).length > numbersSaid(form, keyword).length)
      .map((keyword) => `${keyword}, which is no number,`),
  ];
}

function openArgument(form: Form, place: Place, unchecked: string[]): ArgDefinition {
  if (form.type === "boolean") return { type: "boolean" };
  if (form.type === "integer" || form.type === "number") return numberArgument(form, unchecked);
  if (form.type === "string" || form.type === "any") return textArgument(form, place, unchecked);
  throw new Inexpressible("its type is unknown");
}

/** Whether a listed value also meets the rest of its schema. */
function fits(value: unknown, form: Form, { pattern }: ArgDefinition): value is Scalar {
  if (typeof value === "number") {
    const [least, greatest] = boundsOf(form);
    const typed = form.type === "number" || form.type === "integer" && Number.isSafeInteger(value);
    return typed && Number.isFinite(value) && value >= least && value <= greatest;
  }
  if (typeof value === "boolean") return form.type === "boolean";
  if (typeof value !== "string" || form.type !== "string") return false;
  const [least, most] = lengthsOf(form);
  const { length } = [...value];
  return length >= Math.max(least, 1) && length <= most &&
    (pattern === undefined || compilePattern(pattern).matches(value));
}

/** Adds each rule that the argument does not enforce to `unchecked`. */
export function scalarArgument(form: Form, place: Place, unchecked: string[]): ArgDefinition {
  const open = openArgument(form, place, unchecked);
  const listed = listedValues(form);
  if (!listed) return open;
  const allowed = [...new Set(listed)].filter((value) => fits(value, form, open));
  if (allowed.length === 0) throw new Inexpressible("none of its listed values can be sent");
  return {
    // An enum is always sent as text.
    type: form.type === "string" ? "enum" : form.type,
    allowed,
    ...allowed.some((value) => typeof value === "number" && value < 0) &&
      { allow_leading_dash: true },
  };
}

const WIDEST_FIRST = ["json", "literal_text", "string", "number", "integer", "enum", "boolean"];

const rulesOf = ({ description: _, required: __, ...rules }: ArgDefinition): string =>
  JSON.stringify(rules);

/** One argument for several alternatives. `whole` says whether it takes all that they do. */
export function unite(
  choices: readonly ArgDefinition[],
): { definition: ArgDefinition; whole: boolean } {
  const rank = ({ list, type, pattern }: ArgDefinition): number =>
    (list ? 0 : 100) + 2 * WIDEST_FIRST.indexOf(type) + (pattern === undefined ? 0 : 1);
  const widest = [...choices].sort((a, b) => rank(a) - rank(b))[0]!;
  const alike = choices.filter((choice) =>
    rulesOf({ ...choice, allowed: [] }) === rulesOf({ ...widest, allowed: [] }) &&
    !choice.allowed === !widest.allowed
  );
  const schemas = [...new Set(choices.map(({ schema }) => JSON.stringify(schema)))];
  if (choices.some(({ type }) => type === "json") && schemas.length > 1) {
    const { description = "" } = choices.find((choice) => choice.description) ?? widest;
    const anyOf = schemas.map((text) => text && JSON.parse(text));
    const schema = anyOf.includes(undefined) ? {} : { schema: { anyOf } };
    return { definition: { type: "json", ...schema, description }, whole: true };
  }
  const allowed = [...new Set(alike.flatMap((choice) => choice.allowed ?? []))];
  const description = [widest, ...choices].find((choice) => choice.description)?.description ?? "";
  return {
    definition: { ...widest, ...widest.allowed && { allowed }, description },
    whole: alike.length === choices.length,
  };
}
