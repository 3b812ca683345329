import assert from "node:assert/strict";
import * as fc from "fast-check";
import { MARK_START, MarkReader } from "../../src/hosts/ssh/marks.ts";
import { holdsFor, soup } from "../fuzz/support.ts";

Deno.test("marks are told from output however the stream is cut", () => {
  const data = soup([
    MARK_START,
    `${MARK_START}nonc`,
    `${MARK_START}other exit 0\n`,
    "\n",
    "nonce!",
    "x".repeat(150),
  ]);
  const cuts = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  return holdsFor(fc.tuple(fc.array(data), cuts), 500, ([parts, sizes]) => {
    const bytes = new TextEncoder().encode(
      parts.map((part, i) => `${part}${MARK_START}nonce mark ${i}\n`).join(""),
    );
    const [seen, pending] = [[] as string[], [] as number[]];
    const reader = new MarkReader("nonce", {
      data: (chunk) => pending.push(...chunk),
      mark(words) {
        assert.deepEqual(words, ["mark", `${seen.length}`]);
        seen.push(
          new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(pending.splice(0))),
        );
      },
    });
    for (let at = 0, turn = 0; at < bytes.length; turn++) {
      const chunk = bytes.slice(at, at += sizes[turn % sizes.length]);
      reader.push(chunk);
      // A chunk is only lent.
      chunk.fill(0);
    }
    assert.deepEqual(seen, parts);
  });
});
