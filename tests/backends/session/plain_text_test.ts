import assert from "node:assert/strict";
import * as fc from "fast-check";
import { PlainText } from "../../../src/backends/session/plain_text.ts";
import { Transcript } from "../../../src/backends/session/transcript.ts";

function decode(text: string, size = Infinity) {
  const [bytes, plain] = [new TextEncoder().encode(text), new PlainText()];
  let result = "";
  for (let at = 0; at < bytes.length; at += size) {
    result += plain.decode(bytes.slice(at, at + size));
  }
  return result + plain.open;
}

Deno.test("terminal output becomes plain lines", () => {
  assert.equal(decode("\x1b[?2004l\ra\r\r\n\r\n10%\r20%\n\x1b]0;title\x07> "), "a\n\n20%\n> ");
  assert.equal(decode("100%\rok\n100%\rok\x1b[K\n"), "ok0%\nok\n");
  assert.equal(decode("😀é|\b/\b-\rx\n"), "xé-\n");
  assert.equal(decode("old text\x1b[2K\x1b[1Gnew\x1b[2Cx\x1b[3Dy\n"), "newy x\n");
  assert.equal(decode("a long progress bar\r> "), "> ");
  assert.equal(decode(`${"a".repeat(8192)}bb\rc\n`, 100), `${"a".repeat(8192)}cb\n`);
  assert.match(decode("\x1b]0;never closed\n> "), /\n> $/);
});

Deno.test("chunk boundaries change nothing", () => {
  const piece = fc.constantFrom(
    ...["a", "€", "😀", "\r", "\n", "\x1b[1;31m", "\x1b]0;t\x07", "\x1b]8;;u\x1b\\", "\x1b(B"],
    ...["\b", "\x1b[K", "\x1b[2K", "\x1b[3G", "\x1b[2D"],
  );
  fc.assert(
    fc.property(fc.array(piece), fc.integer({ min: 1, max: 7 }), (pieces, size) => {
      assert.equal(decode(pieces.join(""), size), decode(pieces.join("")));
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a transcript holds a bounded part of a flood", () => {
  const transcript = new Transcript(1000);
  for (let i = 0; i < 2000; i++) transcript.add("x".repeat(50_000));
  transcript.add("\n> ");
  assert.deepEqual([transcript.length, transcript.lastLine], [100_000_003, "> "]);
  assert.ok(transcript.upTo(Infinity).length + transcript.window.length < 50_000);
});
