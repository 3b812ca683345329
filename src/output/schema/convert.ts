import { isTable, type JsonSchema } from "../../core/data.ts";
import { DECIMAL, WHOLE } from "../../core/numbers.ts";
import type { Results } from "../json_value.ts";
import { type Retype, retypeBySchema } from "../../core/schema/walk.ts";

/** Text as the declared type. What does not convert stays text, for the schema check to refuse. */
const fromText: Retype = (text, types) => {
  if (typeof text !== "string" || types.has("string")) return text;
  if (text === "") return types.has("null") ? null : text;
  if (WHOLE.test(text) && (types.has("integer") || types.has("number"))) {
    return Number.isSafeInteger(Number(text)) ? Number(text) : text.replace(/^\+?(-?)0*/, "$1");
  }
  if (types.has("number") && DECIMAL.test(text) && Number.isFinite(Number(text))) {
    return Number(text);
  }
  if (types.has("boolean") && /^(?:true|t|1)$/i.test(text)) return true;
  if (types.has("boolean") && /^(?:false|f|0)$/i.test(text)) return false;
  return text;
};

/** XML cannot tell one element from a list of one, none from an empty list, or a leaf from text. */
const fromXml: Retype = (value, types) => {
  if (Array.isArray(value)) return value;
  if (value === null) return types.has("array") && !types.has("null") ? [] : null;
  if (types.has(isTable(value) ? "object" : typeof value)) return value;
  if (types.has("array")) return [value];
  const isLeaf = isTable(value) && Object.keys(value).every((key) => key === "#text");
  return fromText(isLeaf ? value["#text"] ?? "" : value, types);
};

/** Gives cells of text and XML values the types that the schema declares for them. */
export function convertBySchema(schema: JsonSchema, value: Results, from: "text" | "xml"): Results {
  const retype = from === "xml" ? fromXml : fromText;
  const keepingRoot: Retype = (part, types) => part === value ? part : retype(part, types);
  return retypeBySchema(schema, value, keepingRoot) as Results;
}
