const encoder = new TextEncoder();

export function utf8(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(text) as Uint8Array<ArrayBuffer>;
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

export function sameBytes(one: Uint8Array, other: Uint8Array): boolean {
  return one.length === other.length && one.every((byte, at) => byte === other[at]);
}

export function fromHex(hex: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

export function toBase64(bytes: Iterable<number>): string {
  return btoa(String.fromCharCode(...bytes));
}

/** Gives no bytes for text that is not base64, and so no key and no valid signature. */
export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  try {
    return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    return new Uint8Array();
  }
}

export const PEM_CERTIFICATES = /-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g;

type Half = "PUBLIC" | "PRIVATE";

export function toPem(half: Half, der: Uint8Array): string {
  const lines = toBase64(der).match(/.{1,64}/g)!.join("\n");
  return `-----BEGIN ${half} KEY-----\n${lines}\n-----END ${half} KEY-----\n`;
}

export function fromPem(half: Half, pem: string): Uint8Array<ArrayBuffer> {
  return fromBase64(pem.split(`-----BEGIN ${half} KEY-----`)[1]?.split("-----")[0] ?? "");
}

/** Text that is not valid percent-encoding stays as it is. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
