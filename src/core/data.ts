/** A value that TOML and JSON write without nesting. */
export type Scalar = string | number | boolean;

/** A table whose keys the author chooses. */
export type Table<Value> = Readonly<Record<string, Value>>;

/** A JSON Schema. */
export type JsonSchema = Table<unknown>;

/** Whether a value is a plain table, as against a list, a date or a scalar. */
export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && Object.prototype.toString.call(value) === "[object Object]";
}

/** A table's own entry: never `constructor` or anything else that objects inherit. */
export function own<Value>(
  table: Readonly<Record<string, Value>> | undefined,
  key: string,
): Value | undefined {
  return table !== undefined && Object.hasOwn(table, key) ? table[key] : undefined;
}

/** Sets a key that came from a tool. Plain assignment would treat `__proto__` as a command. */
export function setOwn(target: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") target[key] = value;
  else {
    const property = { value, enumerable: true, writable: true, configurable: true };
    Object.defineProperty(target, key, property);
  }
}

export function mapValues<From, To>(
  table: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  const changed: Record<string, To> = {};
  for (const key of Object.keys(table)) setOwn(changed, key, change(table[key]!, key));
  return changed;
}

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null) {
    for (const inner of Object.values(value)) deepFreeze(inner);
    Object.freeze(value);
  }
  return value;
}

/** A value as a list: a list's own items, or one item, or none. */
export function itemsOf<Item>(value: Item | readonly Item[] | undefined): readonly Item[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value as Item];
}

/** Computes a value on first use. A failure is not remembered. */
export function lazy<Value>(compute: () => Value): () => Value {
  let computed: { value: Value } | undefined;
  return () => (computed ??= { value: compute() }).value;
}
