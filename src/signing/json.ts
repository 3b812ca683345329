/** The JSON of signatures, bundles, discovery documents and pins, none of which is trusted. */
import { isTable, own } from "../core/data.ts";
import { LIMITS } from "../core/limits.ts";
import { signatureError } from "./failure.ts";

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;
export const HASH = /^sha256:[0-9a-f]{64}$/;

/** One object of a document. Each reader refuses a wrong value by name; `null` counts as absent. */
export class Fields {
  readonly data: Readonly<Record<string, unknown>>;
  /** A path or a URL. */
  readonly file: string;

  constructor(value: unknown, file: string, what = "the document") {
    this.file = file;
    this.data = isTable(value) ? value : this.refuse(`${what} must be a JSON object`);
  }

  refuse(message: string, help?: string): never {
    throw signatureError({ message, help, file: this.file });
  }

  has(key: string): boolean {
    return (own(this.data, key) ?? null) !== null;
  }

  text(key: string): string {
    const value = own(this.data, key);
    return typeof value === "string" ? value : this.refuse(`'${key}' must be a string`);
  }

  hash(key: string): string {
    const value = this.text(key);
    return HASH.test(value) ? value : this.refuse(`'${key}' must be sha256: and 64 hex digits`);
  }

  time(key: string): string {
    const value = this.text(key);
    if (TIME.test(value) && Number.isFinite(Date.parse(value))) return value;
    return this.refuse(`'${key}' must be a time such as 2030-01-31T00:00:00Z`);
  }

  optional(kind: "text" | "hash" | "time", key: string): string | undefined {
    return this.has(key) && this.data[key] !== "" ? this[kind](key) : undefined;
  }

  table(key: string): Fields {
    return new Fields(own(this.data, key), this.file, `'${key}'`);
  }

  list(key: string): unknown[] {
    const value = own(this.data, key) ?? [];
    return Array.isArray(value) ? value : this.refuse(`'${key}' must be a list`);
  }

  tables(key: string): Fields[] {
    return this.list(key).map((item) => new Fields(item, this.file, `each of '${key}'`));
  }

  /** For the formats that are toolclad's own. */
  requireVersion(format: string): this {
    if (own(this.data, "version") === 1) return this;
    return this.refuse(`${format} is not of version 1`, "a newer toolclad may be able to read it");
  }
}

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => nestsWithin(inner, levels - 1));
}

export function parseFields(text: string, file: string): Fields {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw signatureError({ message: "the document is not valid JSON", file });
  }
  if (nestsWithin(value, LIMITS.nesting)) return new Fields(value, file);
  throw signatureError({
    message: `the document nests more than ${LIMITS.nesting} levels deep`,
    file,
  });
}

/** JSON with sorted keys and no spaces, which is what gets hashed and signed. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  // `JSON.stringify` would give one text for both infinities.
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  if (!isTable(value)) return JSON.stringify(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`).join(",")}}`;
}

export function storedJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** A time as SchemaPin writes it: UTC, in whole seconds. */
export function timeText(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, "Z");
}
