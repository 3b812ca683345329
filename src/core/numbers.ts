/** Numbers as they are written in text. */

export const WHOLE = /^[+-]?\d+$/;
export const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** Whether a value is an integer past 2^53, which toolclad holds as a string of its digits. */
export function isBigInteger(value: unknown): value is string {
  return typeof value === "string" && /^-?[1-9]\d{15,}$/.test(value) &&
    !Number.isSafeInteger(Number(value));
}
