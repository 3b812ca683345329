/** Reading someone else's JSON, of which nothing is known to have the right shape. */
import { isTable, own } from "../../core/data.ts";
import { percentDecoded } from "../../core/encoding.ts";
import { quoted } from "../../core/text.ts";

export type Node = Readonly<Record<string, unknown>>;

/** Something that no manifest can say. The message is the reason that the report gives. */
export class Inexpressible extends Error {}

/** The result, or why there is none. */
export function attempt<Result>(make: () => Result): Result | Inexpressible {
  try {
    return make();
  } catch (thrown) {
    if (thrown instanceof Inexpressible) return thrown;
    throw thrown;
  }
}

/** The results of the choices that can be expressed. If none can, throws the first one's reason. */
export function expressible<Choice, Result>(
  choices: readonly Choice[],
  make: (choice: Choice) => Result,
): Result[] {
  const results = choices.map((choice) => attempt(() => make(choice)));
  const made = results.filter((result): result is Result => !(result instanceof Inexpressible));
  if (made.length === 0) throw results[0] ?? new Inexpressible("its schema admits no value");
  return made;
}

export const nodeOf = (value: unknown): Node => isTable(value) ? value : {};
export const listOf = (value: unknown): readonly unknown[] => Array.isArray(value) ? value : [];
export const textOf = (value: unknown): string | undefined =>
  typeof value === "string" && value.trim() !== "" ? value : undefined;

/** What a `$ref` points at. No other file or address is ever read. */
export function target(root: unknown, ref: string): unknown {
  if (!/^#(?:\/|$)/.test(ref)) {
    throw new Inexpressible(`the reference ${quoted(ref)} is not a pointer into this document`);
  }
  let found = root;
  for (const step of ref.split("/").slice(1)) {
    const key = percentDecoded(step).replaceAll("~1", "/").replaceAll("~0", "~");
    found = typeof found === "object" && found !== null ? own(found as Node, key) : undefined;
  }
  if (found === undefined) throw new Inexpressible(`the reference ${quoted(ref)} leads nowhere`);
  return found;
}

/** An object other than a schema, with its references followed. */
export function resolved(root: unknown, value: unknown): Node {
  const seen = new Set<string>();
  let node = nodeOf(value);
  while (typeof node.$ref === "string") {
    const { $ref, ...siblings } = node;
    if (seen.has($ref)) throw new Inexpressible(`the reference ${quoted($ref)} leads to itself`);
    seen.add($ref);
    node = { ...nodeOf(target(root, $ref)), ...siblings };
  }
  return node;
}
