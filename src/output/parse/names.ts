import { quoted } from "../../core/text.ts";

/** The names, with each repeat numbered: `id`, `id_2`. A name that was given is never taken. */
export function uniqueNames(names: readonly string[], warn: (sentence: string) => void): string[] {
  const taken = new Set(names);
  const lastNumber = new Map<string, number>();
  return names.map((name) => {
    let number = lastNumber.get(name);
    if (number === undefined) {
      lastNumber.set(name, 1);
      return name;
    }
    do number++; while (taken.has(`${name}_${number}`));
    const renamed = `${name}_${number}`;
    lastNumber.set(name, number);
    taken.add(renamed);
    warn(`The name ${quoted(name)} is repeated, so a later one is given as ${quoted(renamed)}.`);
    return renamed;
  });
}
