/** Removes what the calls of a killed toolclad left: scratch folders, and output not yet redacted. */
import { failedWith } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { type Mark, marksIn } from "../process/running.ts";
import { removeFolder, scratchName } from "../process/scratch.ts";
import { removeOutput } from "./deletion.ts";
import { reach, stepsOf } from "./outputs.ts";
import { rawMarksDir, type RawOutputNote, removeRawMarksDir } from "./raw_output.ts";
import { decode } from "./record.ts";
import { removeIfThere } from "./segments.ts";

/** A scratch folder has no deadline, but no session or proxied server is expected to last this long. */
const LONGEST_LIFE_MS = 30 * 24 * 60 * 60_000;

function noteOf({ path }: Mark): Partial<RawOutputNote> {
  try {
    return { ...JSON.parse(decode(platform.files.read(path))) };
  } catch (thrown) {
    if (thrown instanceof SyntaxError || failedWith(thrown, "ENOENT")) return {};
    throw thrown;
  }
}

async function removeScratch(root: string, name: string): Promise<void> {
  const steps = name.endsWith(scratchName("")) ? stepsOf(name) : undefined;
  const dir = steps && reach(root, steps, "dir");
  if (dir) await removeFolder(dir);
}

async function finishMarks(root: string, dir: string): Promise<number> {
  let finished = 0;
  for (const mark of marksIn(dir).filter(({ owner }) => owner !== "running")) {
    const made = platform.files.lstat(mark.path)?.modifiedMs;
    // Its owner removed it, and then ended.
    if (made === undefined) continue;
    const { output_path, lifetime_ms = LONGEST_LIFE_MS } = noteOf(mark);
    if (mark.owner === "elsewhere" && !(Date.now() - made > lifetime_ms)) continue;
    if (typeof output_path !== "string") await removeScratch(root, mark.subject);
    else {
      await removeOutput(root, { scan_id: mark.subject, output_path });
      await removeScratch(root, scratchName(mark.subject));
    }
    removeIfThere(mark.path);
    finished++;
  }
  return finished;
}

/**
 * Gives the number of things removed. The marks on scratch folders lie among all the outputs, so
 * they are looked for only if `thorough`, or once a killed call has been found.
 */
export async function removeLeftovers(root: string, thorough = false): Promise<number> {
  const outputs = await finishMarks(root, rawMarksDir(root));
  if (outputs > 0) removeRawMarksDir(root);
  return outputs + (thorough || outputs > 0 ? await finishMarks(root, root) : 0);
}
