import type { LoadOptions } from "../project/options.ts";
import type { Project } from "../project/types.ts";
import type { Verifier } from "./enforce.ts";

export function demandsSignatures({ config }: Project, options: LoadOptions): boolean {
  return Boolean(options.requireSignatures) || config.signatures?.require === true;
}

/** The verifier, if signatures are required. The signing code loads only then. */
export async function verifierFor(
  project: Project,
  options: LoadOptions,
): Promise<Verifier | undefined> {
  if (!demandsSignatures(project, options)) return undefined;
  return (await import("./enforce.ts")).openVerifier(project);
}
