/** A string schema as an argument. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import { LIMITS } from "../../core/limits.ts";
import { compilePattern } from "../../core/pattern.ts";
import { quoted } from "../../core/text.ts";
import { type Form, numbersSaid, said } from "./forms.ts";
import { ANY, wholeValuePattern } from "./pattern.ts";
import { Inexpressible } from "./source.ts";

/** Where a value goes, which decides what text it may hold. */
export type Place = "json" | "url" | "header" | "cookie";

const TEXT_IN: Readonly<Record<Place, ArgDefinition>> = {
  json: { type: "literal_text" },
  url: { type: "literal_text" },
  header: { type: "string", allow_whitespace: true, allow_leading_dash: true },
  cookie: { type: "string", allow_leading_dash: true },
};

/** The most that RE2 counts in `{n,m}`. */
const MAX_REPEAT = 1000;
const DATE = "\\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])";
const TIME = "[0-2]\\d:[0-5]\\d:[0-6]\\d(?:\\.\\d+)?(?:[Zz]|[+-][0-2]\\d:[0-5]\\d)";
const OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

// Addresses stay text: toolclad never dials them, and the network types would resolve them.
const FORMATS = new Map([
  ["date", DATE],
  ["time", TIME],
  ["date-time", `${DATE}[Tt]${TIME}`],
  ["uuid", "[\\dA-Fa-f]{8}(?:-[\\dA-Fa-f]{4}){3}-[\\dA-Fa-f]{12}"],
  ["email", "[^@\\s]+@[^@\\s]+"],
  ["hostname", "[\\dA-Za-z][\\dA-Za-z.-]*"],
  ["ipv4", `${OCTET}(?:\\.${OCTET}){3}`],
  ["ipv6", "[\\dA-Fa-f]*:[\\dA-Fa-f:.]+"],
  ["uri", "[A-Za-z][\\dA-Za-z+.-]*:[!-~]*"],
  ["byte", "[\\dA-Za-z+/]*={0,2}"],
]);

/** An argument has one pattern: the first rule that RE2 can express gets it. */
function shapeOf(form: Form, unchecked: string[]): string | undefined {
  const texts = (keyword: string): string[] =>
    [...new Set(said(form, keyword))].filter((value) => typeof value === "string");
  const rules = [
    ...texts("pattern").map((text) => [`the pattern ${quoted(text)}`, wholeValuePattern(text)]),
    ...texts("format").filter((name) => name !== "password")
      .map((name) => [`the format ${quoted(name)}`, FORMATS.get(name)]),
  ];
  const chosen = rules.find(([, pattern]) => pattern !== undefined);
  unchecked.push(...rules.filter((rule) => rule !== chosen).map(([label]) => label!));
  return chosen?.[1];
}

/** The fewest and the most characters. */
export function lengthsOf(form: Form): [number, number] {
  return [
    Math.ceil(Math.max(0, ...numbersSaid(form, "minLength"))),
    Math.floor(Math.min(...numbersSaid(form, "maxLength"))),
  ];
}

/** Adds each rule that the argument does not enforce to `unchecked`. */
export function textArgument(form: Form, place: Place, unchecked: string[]): ArgDefinition {
  const formats = said(form, "format");
  const [least, most] = lengthsOf(form);
  if (formats.includes("binary")) throw new Inexpressible("it is binary data");
  if (most < Math.max(least, 1)) throw new Inexpressible("its schema admits no text");

  const shape = shapeOf(form, unchecked);
  const counts = shape === undefined && least <= MAX_REPEAT;
  const countsMost = counts && most <= MAX_REPEAT;
  const pattern = counts && (countsMost || least > 0)
    ? `${ANY}{${least},${countsMost ? most : ""}}`
    : shape;
  const refusesEmpty = (): boolean => !compilePattern(shape!).matches("");
  if (!counts && least > 0 && (least > 1 || !refusesEmpty())) unchecked.push(`minLength ${least}`);
  return {
    ...TEXT_IN[place],
    ...pattern !== undefined && { pattern },
    // Bytes are never fewer than characters, so this errs on the strict side.
    ...!countsMost && most < Infinity && { max_length: Math.min(most, LIMITS.maxLength) },
    ...place === "json" && formats.length === 0 && { multiline: true },
    ...formats.includes("password") && { sensitive: true },
  };
}
