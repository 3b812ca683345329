/** `[http.query]` and `[http.form]`: tables that are sent as URL-encoded pairs. */
import type { ArgValue } from "../../core/args/spec.ts";
import { isTable } from "../../core/data.ts";
import { Rejection } from "../../core/rejection.ts";
import { lonePlaceholder } from "../../core/template/placeholders.ts";
import { quoted } from "../../core/text.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import {
  allAbsent,
  compileTableValue,
  encodingIn,
  fillText,
  type RequestNames,
  type RequestValues,
  written,
} from "./request_parts.ts";
import { callersKey, type Pair, pairsOf, percentEncode } from "./styles.ts";

type Field = (given: RequestValues, key: string) => Pair[];

/** `taken` are the manifest's own keys, which the members of a caller's object may not repeat. */
function compileField(
  node: unknown,
  at: KeyPath,
  names: RequestNames,
  { taken, nested }: { taken: readonly string[]; nested: boolean },
): Field {
  if (typeof node === "object" && node !== null) {
    const members = Object.entries(node).map(([name, inner]) =>
      [name, compileField(inner, [...at, name], names, { taken, nested: true })] as const
    );
    return (given, key) => {
      // An item that is left out leaves no gap in the numbers.
      let count = 0;
      return members.flatMap(([name, field]) => {
        const pairs = field(given, `${key}[${Array.isArray(node) ? count : name}]`);
        if (pairs.length > 0) count++;
        return pairs;
      });
    };
  }
  const parts = compileTableValue(String(node ?? ""), at, names);
  const arg = names.args.get(lonePlaceholder(parts) ?? "");
  const encoding = encodingIn("query or form", arg?.name, names) ??
    (nested ? { style: "deepObject" } : {});
  const place = at[1] === "query" ? "the query" : "the form";
  return (given, key) => {
    if (allAbsent(parts, given)) return [];
    if (!arg) return [[key, percentEncode(fillText(parts, given, place))]];
    return written(arg.name, given, place, (value) => {
      const pairs = pairsOf(key, value, encoding);
      const clash = pairs.find(([other]) => other !== key && taken.includes(other));
      if (clash) throw new Rejection(`has the key ${quoted(clash[0])}, which the tool sets itself`);
      return pairs;
    });
  };
}

/** The one `json` argument that stands for a whole form. Its function gives that object's members. */
export function compileWhole(
  text: string,
  at: KeyPath,
  names: RequestNames,
): <Part>(given: RequestValues, write: (key: string, value: ArgValue) => Part[]) => Part[] {
  const name = lonePlaceholder(compileTableValue(text, at, names)) ?? "";
  if (names.args.get(name)?.type !== "json") {
    names.report(at, `${at.join(".")} must be a table, or one json argument`, 'write "{body}"');
  }
  return (given, write) =>
    allAbsent([{ name }], given) ? [] : written(name, given, "the form", (value) => {
      if (!isTable(value)) throw new Rejection("must be an object, since it is sent as a form");
      return Object.entries(value).flatMap(([key, inner]) =>
        write(callersKey(key), inner as ArgValue)
      );
    });
}

/** Gives each `key=value`, encoded. `fixed` are keys that are sent beside the table's. */
export function compilePairs(
  table: object | string,
  at: KeyPath,
  names: RequestNames,
  fixed: readonly string[] = [],
): (given: RequestValues) => string[] {
  const text = ([key, value]: Pair): string => `${percentEncode(key)}=${value}`;
  if (typeof table === "string") {
    const whole = compileWhole(table, at, names);
    const encoding = encodingIn("query or form", table.slice(1, -1), names) ?? {};
    return (given) => whole(given, (key, value) => pairsOf(key, value, encoding)).map(text);
  }
  const taken = [...fixed, ...Object.keys(table)].map((key) => key.split("[")[0]!);
  const fields = Object.entries(table).map(([key, node]) =>
    [key, compileField(node, [...at, key], names, { taken, nested: false })] as const
  );
  return (given) => fields.flatMap(([key, field]) => field(given, key)).map(text);
}
