import { platform } from "../platform/mod.ts";
import {
  decode,
  hashField,
  isCount,
  isHash,
  type LedgerRecord,
  parseLink,
  signatureField,
} from "./record.ts";

type Shape = Readonly<Record<string, (value: unknown) => boolean>>;

const isText = (value: unknown): boolean => typeof value === "string";
const isTextOrAbsent = (value: unknown): boolean => value === undefined || isText(value);
const isTime = (value: unknown): boolean =>
  typeof value === "string" && /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/.test(value);

const COMMON: Shape = { time: isTime, signature: isTextOrAbsent };
const CALL: Shape = {
  ...COMMON,
  scan_id: isText,
  tool: isText,
  host: isTextOrAbsent,
  parent: isTextOrAbsent,
  hosts: (value) => value === undefined || (Array.isArray(value) && value.every(isText)),
};

/** The fields that readers rely on, for each kind of record. */
const SHAPES = new Map(
  Object.entries<Shape>({
    intent: { ...CALL, principal: isText, args_path: isTextOrAbsent },
    refusal: { ...CALL, principal: isText, code: isText },
    result: {
      ...CALL,
      status: isText,
      output_hash: isText,
      output_path: isTextOrAbsent,
      stderr_path: isTextOrAbsent,
    },
    rollover: COMMON,
    prune: {
      ...COMMON,
      before: isTime,
      through_seq: isCount,
      through_hash: isHash,
      calls: isCount,
      damaged_outputs: isCount,
      output_of: (value) => value === undefined || isCount(value),
      outputs_through: (value) => value === undefined || isCount(value),
    },
  }).map(([kind, shape]) => [kind, Object.entries(shape)]),
);

const HASH_FIELD_BYTES = hashField("").length + 64;

/** Reads one line. It is `edited` if it is a JSON object but not a record with the right hash. */
export function readRecord(line: Uint8Array): LedgerRecord | "torn" | "edited" {
  const link = parseLink(line);
  if (typeof link === "string") return link === "torn" ? link : "edited";
  const fields = link as unknown as Record<string, unknown>;
  if (!SHAPES.get(link.kind)?.every(([key, fits]) => fits(fields[key]))) return "edited";
  const hashed = line.subarray(0, -HASH_FIELD_BYTES);
  const hash = platform.nodeCrypto().createHash("sha256").update(hashed).digest("hex");
  const intact = decode(line.subarray(hashed.length)) === hashField(hash);
  return intact ? link as LedgerRecord : "edited";
}

/** The bytes of a line that its signature covers. */
export function signedBytes(line: Uint8Array, signature: string): Uint8Array {
  return line.subarray(0, -(signatureField(signature).length + HASH_FIELD_BYTES));
}
