/** Which of "", [] and null a body's field may be sent as, to clear it. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import { compilePattern } from "../../core/pattern.ts";
import { withNotes } from "../../core/text.ts";
import { sentences } from "./describe.ts";
import { type Form, listedValues, numbersSaid } from "./forms.ts";
import type { Field } from "./mapping.ts";

/** Some APIs list "" as a form of its own beside the real ones. */
export function isOnlyEmpty(form: Form): boolean {
  return form.type === "string" && listedValues(form)?.every((value) => value === "") === true;
}

function admitsEmpty(forms: readonly Form[], { list, type, pattern }: ArgDefinition): boolean {
  const [wanted, least] = list ? ["array", "minItems"] : ["string", "minLength"];
  if (!list && !["literal_text", "enum", "json"].includes(type)) return false;
  return forms.some((form) =>
    form.type === wanted && !numbersSaid(form, least).some(Boolean) &&
    (list || (listedValues(form)?.includes("") ?? compilePattern(pattern ?? "").matches("")))
  );
}

export function withClearing({ path, definition }: Field, forms: readonly Form[]): Field {
  const isAny = definition.type === "json" && definition.schema === undefined;
  const allow_empty = isAny || admitsEmpty(forms, definition);
  const allow_null = isAny || forms.some((form) => form.nullable);
  return {
    path,
    definition: {
      ...definition,
      // Since the schema names text, text that looks like JSON stays text.
      ...isAny && { schema: { type: ["string", "number", "boolean", "object", "array", "null"] } },
      ...allow_empty && { allow_empty },
      ...allow_null && { allow_null },
    },
  };
}

/** Models send these for "not given", so the description must say that here they are not. */
export function describeClearing(definition: ArgDefinition): string {
  const { description = "", required, list, allow_empty, allow_null } = definition;
  const values = [...allow_empty ? [list ? "[]" : '""'] : [], ...allow_null ? ["null"] : []];
  if (required || values.length === 0) return description;
  const warning = `Sending ${values.join(" or ")} clears it; leave it out to send nothing.`;
  return withNotes(sentences(description), [warning]);
}
