import { ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import type { HostEntry } from "../../hosts/keys.ts";

/** The most hosts that one file may name, its ranges expanded. */
export const MOST_HOSTS = 5000;

/** What a file says about hosts, in toolclad's terms. It grants nothing. */
export interface FoundHosts {
  readonly hosts: Map<string, HostEntry>;
  /** Each group's hosts and inner groups. */
  readonly groups: Map<string, string[]>;
  readonly skipped: { source: string; reason: string }[];
  readonly notes: string[];
  /** The ssh configuration in which the names mean something. */
  readonly sshConfig?: string;
}

export function unreadable(file: string, why: string, line?: number): ToolCladError {
  const place = `${visible(file)}${line === undefined ? "" : `:${line}`}`;
  return new ToolCladError("invalid_config", `cannot import ${place}: ${why}`);
}

/** Splits at spaces outside quotes, up to a comment. `undefined` if a quote is left open. */
export function splitWords(line: string): string[] | undefined {
  const words: string[] = [];
  let [word, quote] = [undefined as string | undefined, ""];
  for (let i = 0; i < line.length; i++) {
    const character = line[i]!;
    if (!quote && word === undefined && character === "#") break;
    if (!quote && /\s/.test(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    word ??= "";
    if (character === quote) quote = "";
    else if (!quote && `"'`.includes(character)) quote = character;
    else word += character === "\\" && quote !== "'" ? line[++i] ?? "" : character;
  }
  return quote ? undefined : word === undefined ? words : [...words, word];
}
