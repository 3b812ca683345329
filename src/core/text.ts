// Controls, and the invisible or direction-changing characters that can disguise text.
const DISGUISING = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;

/** A character as a person is shown it: `\u{202e}`. */
export function escapeCharacter(character: string): string {
  return `\\u{${character.codePointAt(0)!.toString(16)}}`;
}

/** One UTF-16 unit as JSON escapes it: `\u202e`. */
export function jsonEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** A number with its noun: "1 record", "2 records". */
export function counted(number: number, one: string, many = `${one}s`): string {
  return `${number} ${number === 1 ? one : many}`;
}

/** A description with more sentences after it. It gets a full stop if it needs one for that. */
export function withNotes(description: string, notes: readonly string[]): string {
  const lead = notes.length > 0 ? description.replace(/[^.?!]$/, "$&.") : description;
  return [lead, ...notes].join(" ").trim();
}

/** Makes text safe for one line of a terminal or a prompt: hidden characters become escapes. */
export function visible(text: string): string {
  return /^[ -~]*$/.test(text) ? text : text.replace(DISGUISING, escapeCharacter);
}

/** Like {@link visible}, but keeps line feeds and tabs. */
export function visibleLines(text: string): string {
  return text.replace(/[^\n\t]+/g, visible);
}

/** Quotes someone else's text for a message, cut to a readable length. */
export function quoted(text: string): string {
  return `'${visible(text.length > 120 ? `${text.slice(0, 117)}...` : text)}'`;
}

/** Edits needed to turn one word into another, with a swap of neighbours counted as one. */
function editDistance(from: string, to: string): number {
  const rows = [Array.from({ length: to.length + 1 }, (_, column) => column)];
  for (let i = 1; i <= from.length; i++) {
    const above = rows[i - 1]!;
    const row = [i];
    for (let j = 1; j <= to.length; j++) {
      const swapped = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      row[j] = Math.min(
        above[j]! + 1,
        row[j - 1]! + 1,
        above[j - 1]! + (from[i - 1] === to[j - 1] ? 0 : 1),
        swapped ? rows[i - 2]![j - 2]! + 1 : Infinity,
      );
    }
    rows.push(row);
  }
  return rows[from.length]![to.length]!;
}

/** The candidate that `word` is most likely a typo of. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > 80) return undefined;
  const typed = word.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const lower = candidate.toLowerCase();
    const shortened = typed.length > 2 && lower.startsWith(typed);
    const distance = Math.min(editDistance(typed, lower), shortened ? 2 : Infinity);
    if (distance < bestDistance && distance < Math.max(word.length, 2)) {
      [best, bestDistance] = [candidate, distance];
    }
  }
  return best;
}

/** "did you mean 'x'?", if a candidate is near enough. */
export function suggestion(word: string, candidates: Iterable<string>): string | undefined {
  const match = nearest(word, candidates);
  return match === undefined ? undefined : `did you mean ${quoted(match)}?`;
}
