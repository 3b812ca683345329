/** Runs of text that a tokenizer seldom joins: a word with the sign before it, digits, signs. */
const PIECES = /[^\p{L}\p{N}]?\p{Lu}*\p{Ll}+|[^\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|[^\p{L}\p{N}]+/gu;

/** Roughly the o200k tokens of a tool's definition, without the tokenizer's megabytes of tables. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECES)) {
    const isWord = /[a-z]$/i.test(piece);
    const isForeign = !isWord && /\p{L}$/u.test(piece);
    tokens += Math.ceil(piece.length / (isWord ? 10 : isForeign ? 2 : 4));
  }
  return tokens;
}
