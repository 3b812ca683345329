/** Migrates the manifests at a path. */
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { CustomTypes } from "../../core/args/keys.ts";
import { type Problem, ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import { problemMaker } from "../../core/toml/findings.ts";
import { asRefusal } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import { dirname, join, relative, resolve } from "../../platform/path.ts";
import { isFileLike, upwardFrom } from "../../project/discover.ts";
import { readSource } from "../../project/files.ts";
import {
  findManifests,
  type ManifestFile,
  projectOfFolder,
  toolsFolder,
} from "../../project/manifest_files.ts";
import { FOLDER_SIGNATURE } from "../../signing/digest.ts";
import { type Change, migrateText } from "./mod.ts";
import { saveOver } from "./save.ts";

export interface Outcome {
  readonly file: string;
  /** A unified diff; empty if there is nothing to change. */
  readonly diff: string;
  readonly written: boolean;
  readonly changes: readonly Change[];
  readonly decisions: readonly Problem[];
  /** The change breaks a signature. */
  readonly resign: boolean;
  readonly error?: ToolCladError;
}

function failure(file: string, thrown: unknown): Outcome {
  const error = asRefusal(thrown);
  return { file, diff: "", written: false, changes: [], decisions: [], resign: false, error };
}

function diffOf(file: string, before: string, after: string): string {
  const [from, to] = [before, after].map((text) => text.replace(/\r\n?/g, "\n"));
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(file, file, from!, to!, undefined, undefined, options);
}

function isSigned(file: string): boolean {
  return [resolve(platform.cwd(), file), platform.files.realPath(file)].some((path) => {
    const above = upwardFrom(dirname(path)).map((dir) => join(dir, FOLDER_SIGNATURE));
    return [`${path}.sig`, ...above].some(isFileLike);
  });
}

async function migrateFile(
  file: string,
  types: CustomTypes | undefined,
  write: boolean,
): Promise<Outcome> {
  const source = readSource(file, "invalid_manifest");
  const { text, changes, decisions } = migrateText(source.text, file, types);
  const differs = text !== source.text;
  if (differs && write) await saveOver(source, text);
  // A decision points at the file as it now is on disk.
  const placed = problemMaker({ file, text: write ? text : source.text });
  return {
    file,
    diff: differs ? diffOf(file, source.text, text) : "",
    written: differs && write,
    changes,
    decisions: decisions.map(({ key = "", message, help }) =>
      placed(key.split("."), message, help)
    ),
    resign: differs && isSigned(file),
  };
}

function manifestsAt(path: string): ManifestFile[] {
  const top = resolve(platform.cwd(), path);
  if (platform.files.stat(path)?.kind !== "dir") {
    return [{ file: path, types: projectOfFolder(dirname(top)).types }];
  }
  const folder = toolsFolder(path);
  const found = findManifests(folder, projectOfFolder(folder).types);
  if (found.length === 0) {
    throw new ToolCladError(
      "not_found",
      `there is no *.clad.toml in ${visible(path)} or beneath it`,
    );
  }
  return found.map((entry) => ({ ...entry, file: join(path, relative(top, entry.file)) }));
}

/** One outcome for each manifest. A file that cannot be read does not stop the others. */
export async function migratePath(path: string, write: boolean): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  try {
    for (const entry of manifestsAt(path)) {
      const failed = (thrown: unknown): Outcome => failure(entry.file, thrown);
      outcomes.push(
        "error" in entry
          ? failed(entry.error)
          : await migrateFile(entry.file, entry.types, write).catch(failed),
      );
    }
  } catch (thrown) {
    outcomes.push(failure(path, thrown));
  }
  return outcomes;
}
