/** As much of DNS's wire format (RFC 1035) as answering one question takes. */
import { addressBytes, isIpv4 } from "./address.ts";

const HEADER_BYTES = 12;
const [A, AAAA, INTERNET] = [1, 28, 1];
const TTL_SECONDS = 60;

export const RCODE = { ok: 0, failure: 2, noSuchName: 3 } as const;

export interface Question {
  /** As it was asked, with `?` for a byte that no host name has. */
  readonly name: string;
  readonly type: number;
  /** The query's header and question. */
  readonly bytes: Uint8Array;
}

const short = (value: number): number[] => [value >> 8, value & 255];

export function parseQuestion(query: Uint8Array): Question | undefined {
  const isPlainQuery = query[2]! >> 3 === 0 && query[4] === 0 && query[5] === 1;
  if (!isPlainQuery) return undefined;
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length; (length = query[at++]) !== 0; at += length) {
    if (length === undefined || length > 63 || at > HEADER_BYTES + 255) return undefined;
    labels.push(String.fromCharCode(...query.subarray(at, at + length)).replace(/[^\w-]/g, "?"));
  }
  if (query.length < at + 4) return undefined;
  const type = query[at]! * 256 + query[at + 1]!;
  return { name: labels.join("."), type, bytes: query.slice(0, at + 4) };
}

export function asksForAddress({ type }: Question): boolean {
  return type === A || type === AAAA;
}

/** The reply to a question, with those of the addresses that are of the type asked for. */
export function replyTo(
  { type, bytes }: Question,
  rcode: number,
  addresses: readonly bigint[] = [],
): Uint8Array {
  const records = addresses.filter((address) => type === (isIpv4(address) ? A : AAAA))
    .map(addressBytes).map((data) => [
      ...[0xc0, HEADER_BYTES, ...short(type), ...short(INTERNET)],
      ...[0, 0, ...short(TTL_SECONDS), ...short(data.length), ...data],
    ]);
  const flags = [0x80 | bytes[2]! & 1, 0x80 | rcode];
  const header = [bytes[0]!, bytes[1]!, ...flags, 0, 1, ...short(records.length), 0, 0, 0, 0];
  return Uint8Array.from([...header, ...bytes.subarray(HEADER_BYTES), ...records.flat()]);
}

/** A new query, in which nothing of the tool's is left but the choice of name and type. */
export function queryFor(name: string, type: number, id: number): Uint8Array {
  const labels = name.split(".").flatMap((label) => [
    label.length,
    ...Array.from(label, (character) => character.charCodeAt(0)),
  ]);
  const header = [...short(id), 1, 0, 0, 1, 0, 0, 0, 0, 0, 0];
  return Uint8Array.from([...header, ...labels, 0, ...short(type), ...short(INTERNET)]);
}

export function isTruncated(reply: Uint8Array): boolean {
  return (reply[2]! & 2) !== 0;
}

/** Makes the reply to {@link queryFor} into the reply to the tool's own question. */
export function passedOn(reply: Uint8Array, { bytes }: Question): Uint8Array | undefined {
  if (reply.length < bytes.length || reply[5] !== 1) return undefined;
  const copy = reply.slice();
  copy.set(bytes.subarray(0, 2));
  copy.set(bytes.subarray(HEADER_BYTES), HEADER_BYTES);
  return copy;
}

/** The name under which DNS keeps an address's own name. */
export function reverseName(address: bigint): string {
  const bytes = addressBytes(address).reverse();
  if (isIpv4(address)) return `${bytes.join(".")}.in-addr.arpa`;
  const digits = bytes.flatMap((byte) => [byte & 15, byte >> 4]).map((digit) => digit.toString(16));
  return `${digits.join(".")}.ip6.arpa`;
}
