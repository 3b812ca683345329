/** A `{name}` in a manifest's text. */
export interface Placeholder {
  readonly name: string;
}

/** Text, split once at load. Values fill the placeholders and are never scanned themselves. */
export type Parts = readonly (string | Placeholder)[];

const NAME = "\\w+|_(?:secret|root):[\\w.-]+";
const WITH_ESCAPES = new RegExp(`\\{\\{|\\}\\}|\\{(${NAME})\\}`, "g");
// In JSON `}}` closes two objects, so only a doubled placeholder is an escape.
const IN_JSON = new RegExp(`\\{\\{(?:${NAME})\\}\\}|\\{(${NAME})\\}`, "g");

/** Splits text at its placeholders. `{{` and `}}` are literal braces, as is any other brace. */
export function splitPlaceholders(text: string, { json = false } = {}): Parts {
  const parts: (string | Placeholder)[] = [];
  let literal = "";
  let from = 0;
  for (const match of text.matchAll(json ? IN_JSON : WITH_ESCAPES)) {
    const [whole, name] = match;
    literal += text.slice(from, match.index);
    from = match.index! + whole.length;
    if (name === undefined) {
      literal += whole.length === 2 ? whole[0] : whole.slice(1, -1);
      continue;
    }
    if (literal !== "") parts.push(literal);
    parts.push({ name });
    literal = "";
  }
  literal += text.slice(from);
  if (literal !== "") parts.push(literal);
  return parts;
}

export function placeholderNames(parts: Parts): string[] {
  return parts.filter((part) => typeof part !== "string").map(({ name }) => name);
}

/** The name, if the text is one placeholder and nothing else. */
export function lonePlaceholder(parts: Parts): string | undefined {
  const [only] = parts;
  return parts.length === 1 && typeof only === "object" ? only.name : undefined;
}

export function fill(parts: Parts, valueOf: (name: string) => string): string {
  let text = "";
  for (const part of parts) text += typeof part === "string" ? part : valueOf(part.name);
  return text;
}

/** For `_secret:token`, `token`. */
export function secretName(placeholder: string): string | undefined {
  return placeholder.startsWith("_secret:") ? placeholder.slice("_secret:".length) : undefined;
}

/** The names of the secrets in a text. */
export function secretsIn(parts: Parts): string[] {
  return placeholderNames(parts).flatMap((name) => secretName(name) ?? []);
}

/** Fills in `{_secret:name}`, and leaves every other placeholder as it was written. */
export function expandSecrets(parts: Parts, secret: (name: string) => string): string {
  return fill(parts, (placeholder) => {
    const name = secretName(placeholder);
    return name === undefined ? `{${placeholder}}` : secret(name);
  });
}
