const NAMED = new Map([["lt", "<"], ["gt", ">"], ["amp", "&"], ["quot", '"'], ["apos", "'"]]);

/** Matches the five standard XML entities and character references. */
export const ENTITIES: RegExp = /&(?:lt|gt|amp|quot|apos|#\d{1,8}|#x[\da-fA-F]{1,8});/g;

/** The character that a match of {@link ENTITIES} stands for; the match itself if there is none. */
export function decodeEntity(entity: string): string {
  const name = entity.slice(1, -1);
  if (name[0] !== "#") return NAMED.get(name)!;
  const code = name[1] === "x" ? parseInt(name.slice(2), 16) : Number(name.slice(1));
  const isCharacter = code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return isCharacter ? String.fromCodePoint(code) : entity;
}
