/** How files of a few common kinds begin. */
const SIGNATURES: readonly [start: RegExp, type: string][] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8[79]a/, "image/gif"],
  [/^RIFF[^]{4}WEBP/, "image/webp"],
  [/^%PDF-/, "application/pdf"],
  // deno-lint-ignore no-control-regex
  [/^PK(?:\x03\x04|\x05\x06)/, "application/zip"],
  // deno-lint-ignore no-control-regex
  [/^\x1f\x8b/, "application/gzip"],
];

/** The media type that binary output shows by its first bytes, if it shows one. */
export function mediaTypeOf(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  return SIGNATURES.find(([signature]) => signature.test(start))?.[1];
}
