/** How many records a parsed document holds, wherever its parser has put their list. */
export function countRecords(parsed: unknown): number {
  if (Array.isArray(parsed)) return parsed.length;
  if (typeof parsed !== "object" || parsed === null) return 0;
  return Math.max(0, ...Object.values(parsed).map(countRecords));
}
