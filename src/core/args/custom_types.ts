import { deepFreeze } from "../data.ts";
import { quoted, suggestion } from "../text.ts";
import { checkValue } from "../toml/check_keys.ts";
import { collectFindings } from "../toml/findings.ts";
import type { Report } from "../toml/source.ts";
import { declarePattern, PATTERN_KEYS } from "./declare.ts";
import { type CustomTypes, TYPES } from "./keys.ts";
import { ARG_TYPES, isTypeName } from "./types.ts";

const checked = new WeakSet<CustomTypes>();

/** Reports what is wrong with `[types]`. The caller must then settle the findings. */
export function checkTypes(types: CustomTypes, report: Report): void {
  for (const [name, custom] of Object.entries(types)) {
    const { base } = custom;
    const at = ["types", name];
    if (isTypeName(name)) {
      report(at, `custom type '${name}' shadows a built-in type`, "choose another name");
    }
    if (!isTypeName(base)) {
      const builtIn = Object.keys(ARG_TYPES);
      const help = suggestion(base, builtIn) ?? `use one of ${builtIn.join(", ")}`;
      const message = `the base ${quoted(base)} of type ${quoted(name)} is not built in`;
      report([...at, "base"], message, help);
    }
    for (const key of PATTERN_KEYS) {
      const source = custom[key];
      if (source !== undefined) declarePattern(source, [...at, key], report);
    }
  }
  checked.add(deepFreeze(types));
}

/** Checks custom types that a program built by hand; those of a file have been checked. */
export function checkCustomTypes(given: CustomTypes | undefined): CustomTypes {
  if (!given || checked.has(given)) return given ?? {};
  const findings = collectFindings({ text: "" });
  const check = { findings, document: "toolclad.toml" };
  const types = (checkValue(TYPES, given, ["types"], check) ?? {}) as CustomTypes;
  checkTypes(types, findings.error);
  findings.settle("invalid_config");
  return types;
}
