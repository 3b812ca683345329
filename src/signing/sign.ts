/** Signs one manifest, or a whole folder. */
import { utf8 } from "../core/encoding.ts";
import { ToolCladError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { refusal } from "../core/problems.ts";
import { visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { basename, dirname, isInside, join } from "../platform/path.ts";
import {
  entryName,
  fileHash,
  type FileHashes,
  FOLDER_SIGNATURE,
  hashFolder,
  rootHash,
  rootMessage,
} from "./digest.ts";
import { storedJson, timeText } from "./json.ts";
import type { PrivateKey } from "./private_key.ts";
import { dependenciesOf } from "./dependencies.ts";
import { parseSignatureFile, secondMessage, type SignatureFile } from "./signature_file.ts";
import { replaceFile } from "./state.ts";
import { isFolder, noManifests, subjectsAt } from "./subjects.ts";

export interface SignOptions {
  readonly domain?: string | undefined;
  readonly expiresAt?: Date | undefined;
  readonly schemaVersion?: string | undefined;
  readonly previousHash?: string | undefined;
}

function folderFiles(dir: string, key: PrivateKey): FileHashes {
  if (isInside(platform.files.realPath(dir), platform.files.realPath(key.file))) {
    const fault = "lies in the folder that is being signed, and would be handed out with it";
    throw new ToolCladError("usage", `the private key ${visible(key.file)} ${fault}; move it`);
  }
  const { files, strays } = hashFolder(dir);
  if (strays.length > 0) throw refusal("signature_invalid", strays);
  return files;
}

/** Writes the signature file of an absolute `path`, in place of any earlier one. */
export async function signPath(
  path: string,
  key: PrivateKey,
  { domain = "", expiresAt, schemaVersion, previousHash }: SignOptions = {},
): Promise<SignatureFile> {
  const folder = isFolder(path);
  const file = folder ? join(path, FOLDER_SIGNATURE) : `${path}.sig`;
  const files = new Map(folder ? folderFiles(path, key) : []);
  const subjects = subjectsAt(path);
  if (subjects.length === 0) throw noManifests(path);
  const manifests = subjects.map(({ source, root, contract }) => {
    const name = entryName(dirname(file), source.file!);
    files.set(name, fileHash(name, source.bytes!));
    return [name, dependenciesOf(contract(), root)] as const;
  });
  const root = rootHash(files);
  const document = {
    schemapin_version: expiresAt || schemaVersion || previousHash ? "1.4" : "1.3",
    skill_name: folder ? basename(path) : subjects[0]!.contract().manifest.tool.name,
    skill_hash: root,
    signature: await key.sign(rootMessage(root)),
    signed_at: timeText(new Date()),
    expires_at: expiresAt && timeText(expiresAt),
    schema_version: schemaVersion,
    previous_hash: previousHash,
    domain,
    signer_kid: key.fingerprint,
    file_manifest: Object.fromEntries(files),
  };
  const section = { version: 1, manifests: Object.fromEntries(manifests) };
  const signature = await key.sign(secondMessage(document, section));
  const text = storedJson({ ...document, toolclad: { ...section, signature } });
  if (utf8(text).length > LIMITS.fileBytes) {
    const fault = `the signature of ${files.size} files would be over ${LIMITS.fileBytes} bytes`;
    throw new ToolCladError("usage", `${fault}; sign smaller folders`);
  }
  const signed = parseSignatureFile(text, file);
  replaceFile(file, text, 0o644);
  return signed;
}
