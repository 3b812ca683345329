/** Verifies one manifest, or a whole folder. */
import { type Problem, ToolCladError } from "../core/errors.ts";
import { refusal } from "../core/problems.ts";
import { quoted } from "../core/text.ts";
import { dirname, join } from "../platform/path.ts";
import type { Authentic } from "./authenticate.ts";
import { checkLink, followChain } from "./chain.ts";
import { attempt, checkCovered, Signatures, type Subject } from "./coverage.ts";
import { FOLDER_SIGNATURE, hashFolder } from "./digest.ts";
import type { Trust } from "./documents.ts";
import { isFolder, noManifests, subjectsAt } from "./subjects.ts";

export interface VerifyOptions {
  readonly strict?: boolean | undefined;
  /** The `skill_hash` that each signature must name as the one before it. */
  readonly previousHash?: string | undefined;
  /** The root of a project that enforces chains. Its records are checked, and not moved on. */
  readonly chainsOf?: string | undefined;
}

export interface Verified {
  readonly signatures: readonly Authentic[];
  readonly warnings: readonly Problem[];
}

function refuseIfAny(problems: readonly Problem[]): void {
  if (problems.length > 0) throw refusal("signature_invalid", distinct(problems));
}

function distinct(problems: readonly Problem[]): Problem[] {
  return [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}

function folderChanges({ file, files: signed }: Authentic): Problem[] {
  const { files, strays } = hashFolder(dirname(file));
  const changes = [...new Set([...signed.keys(), ...files.keys()])].sort()
    .filter((name) => files.get(name) !== signed.get(name))
    .map((name) => {
      const how = !signed.has(name) ? "added" : files.has(name) ? "changed" : "removed";
      return { message: `${quoted(name)} was ${how} after the folder was signed`, file };
    });
  return [...changes, ...strays];
}

/** Verifies an absolute `path`. A folder with no signature of its own is taken manifest by manifest. */
export function verifyPath(path: string, trust: Trust, options: VerifyOptions = {}): Verified {
  const { strict, previousHash, chainsOf: project } = options;
  const all = new Signatures(trust, strict);
  const whole = isFolder(path) ? all.open(join(path, FOLDER_SIGNATURE)) : undefined;
  if (whole) refuseIfAny(folderChanges(whole));
  const subjects = subjectsAt(path);
  if (!whole && subjects.length === 0) throw noManifests(path);

  const used = new Set(whole ? [whole] : []);
  const warnings: Problem[] = [];
  const check = (subject: Subject): void => {
    if (whole) checkCovered(whole, subject);
    const signed = whole ?? all.covering(subject);
    used.add(signed);
    const tool = subject.contract().manifest.tool.name;
    if (project) warnings.push(...followChain(signed, { project, tool }).warnings);
  };
  refuseIfAny(subjects.flatMap((subject) => {
    const error = attempt(() => check(subject));
    if (!(error instanceof ToolCladError)) return [];
    return error.problems.length > 0 ? error.problems : [{ message: error.message }];
  }));
  for (const signed of used) {
    warnings.push(...signed.warnings, ...previousHash ? checkLink(signed, previousHash) : []);
  }
  trust.confirm?.();
  return { signatures: [...used], warnings: distinct(warnings) };
}
