/** How deep parsed output may nest. Later stages recurse, and must not run out of stack. */
export const MAX_DEPTH = 256;

/** What `results` is, in every envelope. */
export type Results = Record<string, unknown>;

/** Whether a value is a JSON object. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Sets a key that came from a tool. Plain assignment would treat `__proto__` as a command. */
export function setOwn(target: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") target[key] = value;
  else {
    const property = { value, enumerable: true, writable: true, configurable: true };
    Object.defineProperty(target, key, property);
  }
}

/** A copy of an object with each value changed. */
export function mapValues(
  object: Readonly<Record<string, unknown>>,
  change: (value: unknown, key: string) => unknown,
): Record<string, unknown> {
  const changed = {};
  for (const key of Object.keys(object)) setOwn(changed, key, change(object[key], key));
  return changed;
}

/** An object as it is, and anything else under `parsed_output`. */
export function asResults(value: unknown): Results {
  return isObject(value) ? value : { parsed_output: value };
}
