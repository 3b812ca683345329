/** Which parts of `context` the policies can read. A decision depends on no other. */
import { isTable, mapValues } from "../../core/data.ts";
import type { CedarRequest } from "./request.ts";

/** `""` is the whole context, `"args"` a whole member, and `"args.path"` one value. */
export type Read = string;

/** Deeper than this, a value may be an address or a date, which only looks like a record. */
const DEPTH = 2;

/** The names that lead from `context` to an expression's value, if it is nothing but such a path. */
function pathOf(expression: unknown): unknown[] | undefined {
  if (!isTable(expression)) return undefined;
  if (expression.Var === "context") return [];
  const access = expression["."] ?? expression.has;
  return isTable(access) ? pathOf(access.left)?.concat(access.attr) : undefined;
}

/** For any part of a policy, in the engine's JSON form. */
export function readsOf(json: unknown): Read[] {
  if (typeof json !== "object" || json === null) return [];
  const path = pathOf(json);
  return path ? [path.slice(0, DEPTH).join(".")] : Object.values(json).flatMap(readsOf);
}

/** The request without what no policy reads, such as the time. */
export function onlyWhatIsRead(request: CedarRequest, reads: ReadonlySet<Read>): CedarRequest {
  if (reads.has("")) return request;
  const context = mapValues(
    request.context,
    (member, name) =>
      reads.has(name) || !isTable(member) ? member : Object.fromEntries(
        Object.entries(member).filter(([key]) => reads.has(`${name}.${key}`)),
      ),
  );
  return { ...request, context };
}
