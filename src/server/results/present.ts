/** Turns an envelope into a reply that fits a model. */
import { type Envelope, isFailure } from "../../core/envelope.ts";
import { LEAST_ENCODED_BYTES } from "../../output/encoded.ts";
import { fewerWarnings, fits, jsonBytes, shorten } from "./budget.ts";
import { READ_RESULT } from "../tools/names.ts";
import { compactText } from "./compact.ts";
import { dataReply, textReply } from "./replies.ts";
import type { CallToolResult } from "../sdk.ts";
import { keepValue, previewOf, type ResultStorage, storedForm } from "./stored_result.ts";

export type { ResultStorage };

type Image = { type: "image"; mimeType: string; data: string };
type Block = CallToolResult["content"][number];

const IMAGE_LEFT_OUT =
  "An image is left out, since a model takes only PNG, JPEG, GIF or WebP of up to 5 MiB in Base64.";

/** Stands in `results` for the data of an image that is sent beside them. */
export const IMAGE_MARKER = "(sent as image content)";
/** The most base64 that the model APIs take for one image. A larger one is a large result. */
const MOST_IMAGE_CHARACTERS = 5 * 1024 * 1024;
/** A preview is for finding one's way, so it does not use up a large budget. */
const MOST_PREVIEW_BYTES = 8 * 1024;
const MOST_SCRIPT_BYTES = 512;

function asImage(mimeType: unknown, data: unknown): Image | undefined {
  if (typeof mimeType !== "string" || typeof data !== "string") return;
  const isImage = /^image\/(png|jpeg|gif|webp)$/.test(mimeType) && data.length % 4 === 0 &&
    data.length <= MOST_IMAGE_CHARACTERS && /^[A-Za-z0-9+/]+={0,2}$/.test(data);
  return isImage ? { type: "image", mimeType, data } : undefined;
}

/** Takes out what is sent beside the envelope, and outside the budget. */
function withoutBlocks(envelope: Envelope): [Envelope, Block[]] {
  const { results, status, attachments, warnings = [] } = envelope;
  const blocks: Block[] = [];
  const given = (results.image ?? {}) as Record<string, unknown>;
  const image = status === "success" && asImage(given.mime_type, given.data);
  if (image) {
    blocks.push(image);
    envelope = { ...envelope, results: { ...results, image: { ...given, data: IMAGE_MARKER } } };
  }
  if (!attachments) return [envelope, blocks];
  const usable = attachments.filter((it) => it.type !== "image" || asImage(it.mimeType, it.data));
  return [{
    ...envelope,
    attachments: attachments.map(({ type, mimeType, uri }) => ({
      type,
      ...mimeType !== undefined && { mimeType },
      ...uri !== undefined && { uri },
    })),
    ...usable.length < attachments.length && { warnings: [...warnings, IMAGE_LEFT_OUT] },
  }, [...blocks, ...usable as Block[]]];
}

/** A script or a long pipe is the manifest's own text, of no use to a model. The ledger has it. */
function withoutScript(envelope: Envelope): Envelope {
  const { argv = [], pipe, ...rest } = envelope;
  const isScript = pipe !== undefined || argv.some((word) => word.includes("\n"));
  if (!isScript || fits([argv, pipe ?? []], MOST_SCRIPT_BYTES)) return envelope;
  return { ...rest, command: `${shorten(envelope.command.split("\n")[0]!, 100)} …` };
}

/** Everything but `results`, within half of the budget. */
async function trimmedFrame(
  frame: Record<string, unknown>,
  storage: ResultStorage,
): Promise<object> {
  if (fits(frame, storage.budget / 2)) return frame;
  const share = Math.floor(storage.budget / 16);
  const trimmed = { ...frame };
  for (const [key, value] of Object.entries(frame)) {
    if (fits(value, share)) continue;
    // The long lists and tables restate the call; they are optional in the schema.
    if (key === "warnings") trimmed[key] = fewerWarnings(value as string[], 2 * share);
    else if (typeof value !== "string") delete trimmed[key];
    else trimmed[key] = shorten(value, share);
    if (key === "stderr") [trimmed.stderr_handle] = await keepValue(value, storage);
  }
  return trimmed;
}

async function withinBudget(envelope: Envelope, storage: ResultStorage): Promise<object> {
  if (fits(envelope, storage.budget)) return envelope;
  const { results, ...rest } = envelope;
  const frame = await trimmedFrame(rest, storage);
  if (fits({ ...frame, results }, storage.budget)) return { ...frame, results };

  const [handle, bytes] = await keepValue(storedForm(results), storage);
  const reply = {
    ...frame,
    result_handle: handle,
    result_bytes: bytes.length,
    hint: `The result is too large to send whole. ${READ_RESULT} reads, searches or queries it.`,
    preview: { head: "", tail: "" },
  };
  const room = Math.min(storage.budget - jsonBytes(reply), MOST_PREVIEW_BYTES);
  return { ...reply, preview: previewOf(bytes, room) };
}

export async function present(whole: Envelope, storage: ResultStorage): Promise<CallToolResult> {
  const [envelope, blocks] = withoutBlocks(whole);
  const failed = isFailure(envelope.status);
  if (storage.compact) {
    const reply = textReply(await compactText(envelope, storage), failed);
    return { ...reply, content: [...reply.content, ...blocks] };
  }
  let data = await withinBudget(withoutScript(envelope), storage);
  // Only so large a budget can have had room for results that are still JSON.
  if (storage.budget > LEAST_ENCODED_BYTES) data = JSON.parse(JSON.stringify(data));
  const reply = dataReply(data, failed);
  reply.content.push(...blocks);
  return reply;
}
