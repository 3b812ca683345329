import { mapValues, type Table } from "../../core/data.ts";
import { createRedactor, REDACTED, type Redactor } from "./redactor.ts";

/** Redacts values and leaves names alone, which a short secret could otherwise eat into. */
export function redactValues<Value>(
  table: Table<Value>,
  redactor: Redactor,
): Record<string, Value> {
  return mapValues(
    table,
    (value) =>
      typeof value === "boolean" && redactor.secrets.includes(`${value}`)
        ? REDACTED as Value
        : redactor.value(value),
  );
}

/** A redactor for all that a call must not show. */
export function redactorFor(
  { secrets, redactPatterns }: { secrets: readonly string[]; redactPatterns: readonly string[] },
): Redactor {
  return createRedactor(secrets, redactPatterns);
}
