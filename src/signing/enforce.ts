import { type Problem, ToolCladError } from "../core/errors.ts";
import type { Contract } from "../core/manifest/contract.ts";
import type { Project } from "../project/types.ts";

/** Holds manifests to the project's `[signatures]`. */
export interface Verifier {
  /** Throws `signature_invalid` unless the bytes that were parsed are signed. Returns warnings. */
  check(contract: Contract): Problem[];
}

/** Trusts what needs no network: a key, a trust bundle, or a key that was pinned earlier. */
export function offlineVerifier(project: Project): Verifier {
  throw new ToolCladError("signature_invalid", `signatures cannot be checked for ${project.root}`);
}

/** May also discover the key of `[signatures] domain`. */
export function openVerifier(project: Project): Promise<Verifier> {
  return Promise.resolve(offlineVerifier(project));
}
