/** `format = "binary"`: the answer is the stored file, and `results` describe it. */
import type { Table } from "../core/data.ts";
import { toBase64, utf8 } from "../core/encoding.ts";
import { mediaTypeOf } from "../output/media_type.ts";
import type { ParseContext } from "./parse.ts";
import { type OutputReading, readOutput } from "./read_output.ts";
import type { Ran } from "./run.ts";

/** The model APIs take 5 MiB of Base64 for one image. */
const MOST_IMAGE_BYTES = 5 * 1024 * 1024 / 4 * 3;
const BASE64_STEP = 3 * 8192;

function whyInexact({ plan, outcome }: Ran, bytes: Uint8Array): string | undefined {
  if (outcome.truncated) {
    return `the file is larger than max_bytes (${plan.maxBytes}), so only its start was kept; ` +
      "raise max_bytes in [output]";
  }
  if (bytes !== outcome.output) return "a secret in the file was redacted, so it is not exact";
  if (plan.operation.tool.evidence?.capture !== false) return undefined;
  return 'format = "binary" gives the stored file, so capture in [tool.evidence] cannot be false';
}

function imageBlock(bytes: Uint8Array): Table<unknown> | undefined {
  const mimeType = mediaTypeOf(bytes);
  if (!mimeType?.startsWith("image/") || bytes.length > MOST_IMAGE_BYTES) return undefined;
  let data = "";
  for (let at = 0; at < bytes.length; at += BASE64_STEP) {
    data += toBase64(bytes.subarray(at, at + BASE64_STEP));
  }
  return { type: "image", mimeType, data };
}

/** For a call that succeeded. `bytes` is its output, redacted, and `sha256` their digest. */
export async function readBinary(
  ran: Ran,
  bytes: Uint8Array,
  sha256: string,
  context: ParseContext,
): Promise<OutputReading> {
  const { plan, outcome } = ran;
  const error = whyInexact(ran, bytes);
  if (error) return { status: "error", error, results: { raw_output: "" }, warnings: [] };
  const unknown = "application/octet-stream";
  const given = outcome.mediaType === unknown ? undefined : outcome.mediaType;
  const media_type = given || (mediaTypeOf(bytes) ?? unknown);
  const about = { file: plan.outputPath.file, bytes: bytes.length, sha256, media_type };
  const described = utf8(JSON.stringify(about));
  const reading = await readOutput(plan.operation.output, outcome, bytes, context, described);
  // A model cannot open the file, so a reply to one carries the image itself.
  const image = context.keepEncoded && reading.status === "success" && imageBlock(bytes);
  return image ? { ...reading, image } : reading;
}
