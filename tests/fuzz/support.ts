import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ToolCladError } from "../../mod.ts";

/** For a longer hunt: `FUZZ_SEED=7 FUZZ_SCALE=100 deno test -A --no-check tests/fuzz`. */
export const SCALE = Number(Deno.env.get("FUZZ_SCALE") ?? 1);
const SEED = Number(Deno.env.get("FUZZ_SEED") ?? 20240229);

export function holdsFor(arbitrary, runs: number, check) {
  const property = fc.asyncProperty(arbitrary, async (value) => void await check(value));
  return fc.assert(property, { seed: SEED, numRuns: runs * SCALE, includeErrorInReport: true });
}

/** Text made of pieces that mean something to a parser, with a little noise. */
export function soup(pieces: string[], maxLength = 12) {
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...pieces) },
    { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 2 }) },
  );
  return fc.array(piece, { maxLength, size: "max" }).map((parts) => parts.join(""));
}

/** A refusal that only wraps a slip of ours is no better than the slip. */
const SLIP = /is not a function|is not iterable|Cannot (read|convert|destructure)|call stack/;

/** The result of `work`, or `undefined` if it refused. Anything else that it throws is a fault. */
export async function resultOrRefusal(work: () => unknown) {
  try {
    return await work();
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError)) throw thrown;
    assert.notEqual(thrown.message, "");
    assert.doesNotMatch(thrown.message, SLIP);
    return undefined;
  }
}
