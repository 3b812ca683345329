/** The bytes of a body that holds files. */
import { concatBytes, utf8 } from "../../core/encoding.ts";
import { ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import { asRefusal } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import { basename } from "../../platform/path.ts";
import type { Part } from "./json_body.ts";
import type { HttpRequest } from "./plan.ts";

/** They are held in memory, so that a retry sends the very same bytes. */
const MOST_FILE_BYTES = 128 * 1024 * 1024;

/** The paths were checked as real ones, so a link on the way has been put there since. */
async function readFiles(files: readonly string[]): Promise<Uint8Array[]> {
  let total = 0;
  for (const file of files) {
    const info = platform.files.lstat(file);
    if (info?.kind !== "file" || platform.files.realPath(file) !== file) {
      throw new ToolCladError("invalid_arguments", `${visible(file)} is no longer a regular file`);
    }
    if ((total += info.size) > MOST_FILE_BYTES) {
      const message = `the files of one request are limited to ${MOST_FILE_BYTES} bytes`;
      throw new ToolCladError("invalid_arguments", `${message}; send fewer or smaller ones`);
    }
  }
  const contents: Uint8Array[] = [];
  for (const file of files) contents.push(await platform.files.readAsync(file));
  return contents;
}

/** As a browser writes a name. A backslash is encoded too, since some servers take it for an escape. */
function quotedName(name: string): string {
  return `"${name.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
}

function headOf({ name, type, file }: Part): string {
  const filename = file === undefined ? "" : `; filename=${quotedName(basename(file))}`;
  const media = type ?? (file === undefined ? undefined : "application/octet-stream");
  return `Content-Disposition: form-data; name=${quotedName(name)}${filename}\r\n` +
    (media === undefined ? "" : `Content-Type: ${media}\r\n`);
}

async function multipart(parts: readonly Part[], boundary: string): Promise<Uint8Array> {
  const contents = await readFiles(parts.flatMap(({ file }) => file ?? []));
  const pieces = parts.flatMap((part) => [
    utf8(`--${boundary}\r\n${headOf(part)}\r\n`),
    part.file === undefined ? utf8(part.text!) : contents.shift()!,
    utf8("\r\n"),
  ]);
  return concatBytes([...pieces, utf8(`--${boundary}--\r\n`)]);
}

/** What is sent. It refuses if a file cannot be read, since nothing has been sent by then. */
export async function payloadOf(
  { headers, body }: HttpRequest,
): Promise<{ headers: HttpRequest["headers"]; body: string | Uint8Array | undefined }> {
  if (typeof body !== "object") return { headers, body };
  try {
    if ("file" in body) return { headers, body: (await readFiles([body.file]))[0] };
    // Chosen after the values, so that none can hold it.
    const boundary = `toolclad-${platform.randomHex(16)}`;
    return {
      headers: { ...headers, "Content-Type": `multipart/form-data; boundary=${boundary}` },
      body: await multipart(body.parts, boundary),
    };
  } catch (thrown) {
    throw asRefusal(thrown);
  }
}
