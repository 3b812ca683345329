/** Descriptions, kept short since a model reads every one. */
import { itemsOf } from "../../core/data.ts";
import { type Form, said } from "./forms.ts";
import { textOf } from "./source.ts";

const MAX_CHARACTERS = 600;

/** The texts among `parts`, as sentences on one line. */
export function sentences(...parts: unknown[]): string {
  const lines = parts.flatMap((part) => textOf(part)?.replace(/\s+/g, " ").trim() ?? []);
  return [...new Set(lines)].map((line, index, all) => {
    const characters = [...line.slice(0, 2 * MAX_CHARACTERS + 1)];
    if (characters.length > MAX_CHARACTERS) {
      return `${characters.slice(0, MAX_CHARACTERS).join("").replace(/ \S*$/, "")}...`;
    }
    return index < all.length - 1 && !/[.!?:]$/.test(line) ? `${line}.` : line;
  }).join(" ");
}

/** A default is described and never sent: applying it is the server's business. */
export function describeValue(form: Form, fallback?: string): string {
  const [preset] = said(form, "default");
  const shown = itemsOf(preset).length > 0 && !said(form, "format").includes("password") &&
    itemsOf(preset).every((item) => typeof item !== "object");
  return sentences(
    [...said(form, "description"), ...said(form, "title")].find(textOf) ?? fallback,
    shown && `The server's default is ${JSON.stringify(preset)}.`,
    said(form, "deprecated").includes(true) && "Deprecated.",
  );
}
