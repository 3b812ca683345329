/** Which of the media types that an operation offers is used. */

import { JSON_TYPE } from "../../../backends/http/styles.ts";

export const MULTIPART_TYPE = "multipart/form-data";

const JSON_MEDIA = /^application\/(?:[\w.+-]+\+)?json(?: *;[\w =.;-]*)?$/i;
const TEXT_MEDIA = /^text\/|[/+](?:xml|yaml|x-yaml|x-ndjson|jsonl|graphql|sql|jwt)(?: *;|$)/i;
const BINARY_MEDIA =
  /^(?:image|audio|video|font)\/|[/+](?:octet-stream|pdf|g?zip|x-gzip|x-tar|wasm|vnd\.openxml.*)$/i;

/** A merge patch is what an object means; `json-patch` takes a list, whatever a document says. */
export function jsonMedia(types: readonly string[]): string | undefined {
  const rank = (type: string): number =>
    type === JSON_TYPE ? 0 : /\/merge-patch/.test(type) ? 1 : /\/json-patch/.test(type) ? 3 : 2;
  return types.filter((type) => JSON_MEDIA.test(type)).sort((a, b) => rank(a) - rank(b))[0];
}

export function mediaNamed(types: readonly string[], name: string): string | undefined {
  return types.find((type) => type.split(";")[0]!.trim().toLowerCase() === name);
}

/** A type that can be written in a header as it is: no range, and no placeholder. */
export function isExactMedia(type: string): boolean {
  return /^[\w.+-]+\/[\w.+-]+(?: *;[\w =.;-]*)?$/.test(type);
}

export const isTextMedia = (type: string): boolean => TEXT_MEDIA.test(type);
export const isBinaryMedia = (type: string): boolean => BINARY_MEDIA.test(type);
