/** Turns an envelope into a reply that fits a model. */
import type { Envelope } from "../../core/envelope.ts";
import { fits, headAndTail, jsonBytes, shorten } from "./budget.ts";
import type { HandleStore } from "./handles.ts";
import { READ_RESULT } from "../tools/names.ts";
import { dataReply } from "./replies.ts";
import type { CallToolResult } from "../sdk.ts";
import { type StoredResult, toStored } from "./stored_result.ts";

/** Where a caller's large results go, and from what size. */
export interface ResultStorage {
  readonly store: HandleStore<StoredResult>;
  readonly owner: string;
  readonly budget: number;
}

type Image = { type: "image"; mimeType: string; data: string };

/** Stands in `results` for the data of an image that is sent beside them. */
export const IMAGE_MARKER = "(sent as image content)";
/** The most base64 that the model APIs take for one image. A larger one is a large result. */
const MOST_IMAGE_CHARACTERS = 5 * 1024 * 1024;
/** A preview is for finding one's way, so it does not use up a large budget. */
const MOST_PREVIEW_BYTES = 8 * 1024;

function imageIn({ results, status }: Envelope): Image | undefined {
  const { mime_type: mimeType, data } = (results.image ?? {}) as Record<string, unknown>;
  if (status !== "success" || typeof mimeType !== "string" || typeof data !== "string") return;
  const isImage = /^image\/(png|jpeg|gif|webp)$/.test(mimeType) && data.length % 4 === 0 &&
    data.length <= MOST_IMAGE_CHARACTERS && /^[A-Za-z0-9+/]+={0,2}$/.test(data);
  return isImage ? { type: "image", mimeType, data } : undefined;
}

async function storeResult(
  value: unknown,
  { store, owner }: ResultStorage,
): Promise<[string, Uint8Array]> {
  const stored = await toStored(value);
  return [store.put(owner, stored, stored.bytes.length), stored.bytes];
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
    if (typeof value !== "string") delete trimmed[key];
    else trimmed[key] = shorten(value, share);
    if (key === "stderr") [trimmed.stderr_handle] = await storeResult(value, storage);
  }
  return trimmed;
}

async function withinBudget(envelope: Envelope, storage: ResultStorage): Promise<object> {
  if (fits(envelope, storage.budget)) return envelope;
  const { results, ...rest } = envelope;
  const frame = await trimmedFrame(rest, storage);
  if (fits({ ...frame, results }, storage.budget)) return { ...frame, results };

  const isText = typeof results.raw_output === "string" && Object.keys(results).length === 1;
  const [handle, bytes] = await storeResult(isText ? results.raw_output : results, storage);
  const reply = {
    ...frame,
    result_handle: handle,
    result_bytes: bytes.length,
    hint: `The result is too large to send whole. ${READ_RESULT} reads, searches or queries it.`,
    preview: { head: "", tail: "" },
  };
  const room = Math.min(storage.budget - jsonBytes(reply), MOST_PREVIEW_BYTES);
  return { ...reply, preview: headAndTail(bytes, room) };
}

export async function present(envelope: Envelope, storage: ResultStorage): Promise<CallToolResult> {
  const image = imageIn(envelope);
  if (image) {
    const marker = { ...envelope.results.image as object, data: IMAGE_MARKER };
    envelope = { ...envelope, results: { ...envelope.results, image: marker } };
  }
  const failed = envelope.status !== "success" && envelope.status !== "delegation_preview";
  const reply = dataReply(await withinBudget(envelope, storage), failed);
  if (image) reply.content.push(image);
  return reply;
}
