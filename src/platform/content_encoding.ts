/** Undoes a `Content-Encoding`. Deno's `DecompressionStream` would pass a body that was cut short. */
import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from "node:zlib";
import { plainBytes } from "./bytes.ts";
import { systemError } from "./system_error.ts";

/** `deflate` should have zlib's two-byte header, but some servers send the bare stream. */
function hasZlibHeader([method = 0, flags = 0]: readonly number[]): boolean {
  return (method & 0x8f) === 8 && (method * 256 + flags) % 31 === 0;
}

function decoderFor(coding: string, start: readonly number[]): Transform {
  if (coding === "gzip" || coding === "x-gzip") return createGunzip();
  if (coding === "deflate") return hasZlibHeader(start) ? createInflate() : createInflateRaw();
  // Deno's client undoes `br` itself, and its own decoder here loses data without a word.
  if (coding === "br" && !("Deno" in globalThis)) return createBrotliDecompress();
  throw systemError("EENCODING", JSON.stringify(coding.slice(0, 60)));
}

/** No bytes at all are an empty body, which a decoder would take for one that was cut short. */
export async function* decodedChunks(
  chunks: AsyncGenerator<Uint8Array>,
  coding: string,
): AsyncGenerator<Uint8Array> {
  const first: Uint8Array[] = [];
  const start: number[] = [];
  while (start.length < 2) {
    const { done, value } = await chunks.next();
    if (done) break;
    first.push(value);
    start.push(...value.subarray(0, 2));
  }
  if (start.length === 0) return;
  const decoder = decoderFor(coding, start);
  for (const chunk of first) decoder.write(chunk);
  for await (const chunk of pipeline(chunks, decoder, () => {})) yield plainBytes(chunk);
}
