import assert from "node:assert/strict";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { mockServer } from "../support/mock_server.ts";
import { testAdapters } from "./adapters.ts";

const TEXT = Array.from({ length: 30_000 }, (_, index) => `${index}é`).join();
const DAMAGED = "EDECODE";
const UNKNOWN = "EENCODING";

const CASES: [encoding: string, body: Uint8Array | string, expected: string, headers?: object][] = [
  ["deflate", deflateSync(TEXT), TEXT],
  ["deflate", deflateRawSync(TEXT), TEXT],
  ["Deflate", deflateSync(""), ""],
  ["deflate", "", ""],
  ["x-gzip", gzipSync(TEXT), TEXT],
  ["GZIP", gzipSync(TEXT), TEXT],
  ["identity, gzip", gzipSync(TEXT), TEXT],
  ["gzip", gzipSync(TEXT), TEXT, { "accept-encoding": "identity" }],
  ["gzip", gzipSync(TEXT), TEXT, { "Accept-Encoding": "Identity" }],
  ["gzip", gzipSync(TEXT), TEXT, { "accept-encoding": "identity, deflate" }],
  ["gzip", gzipSync(TEXT), TEXT, { range: "bytes=0-" }],
  ["br", brotliCompressSync(TEXT), TEXT],
  ["identity", "plain", "plain"],
  ["UTF-8", "plain", "plain"],
  ["deflate", deflateSync(TEXT).subarray(0, -6), DAMAGED],
  ["deflate", deflateRawSync(TEXT).subarray(0, -6), DAMAGED],
  ["deflate", "not compressed at all", DAMAGED],
  ["zstd", "anything", UNKNOWN],
  ["compress", "anything", UNKNOWN],
  ["deflate, gzip", gzipSync(deflateSync(TEXT)), UNKNOWN],
];

testAdapters("a Content-Encoding is undone, or the request fails", async ({ json }) => {
  await using server = mockServer(({ url }) => {
    const [encoding, body] = CASES[Number(url.split("/").at(-1))];
    const bytes = typeof body === "string" ? new TextEncoder().encode(body) : body;
    // The first byte comes alone, which is too little to tell the two kinds of deflate apart.
    const pieces = ReadableStream.from([bytes.subarray(0, 1), bytes.subarray(1)]);
    return new Response(pieces, { headers: { "content-encoding": encoding } });
  });
  const requests = CASES.map(([, , , headers], index) =>
    JSON.stringify({ url: `${server.origin}/${index}`, headers })
  );
  const results = await json(["fetch", ...requests]);
  const wrong = CASES.flatMap(([encoding, , expected], index) => {
    const { body, code } = results[index];
    return (body ?? code) === expected
      ? []
      : [`${index} ${encoding}: ${JSON.stringify(results[index]).slice(0, 200)}`];
  });
  assert.deepEqual(wrong, []);
});
