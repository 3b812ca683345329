/** Writes the manifests that load. No file that exists is ever touched. */
import { ToolCladError } from "../../core/errors.ts";
import { compileManifest } from "../../manifest/compile.ts";
import { platform } from "../../platform/mod.ts";
import { join } from "../../platform/path.ts";
import { MANIFEST_SUFFIX } from "../../project/manifest_files.ts";
import { secretVariable } from "../../project/secrets.ts";
import { type Candidate, Draft, type Secret } from "./draft.ts";
import { Inexpressible } from "./source.ts";

type Named = Pick<Candidate, "name" | "source">;

export interface ImportReport {
  readonly created: (Named & { readonly file: string; readonly notes: readonly string[] })[];
  /** Those whose file was already there. */
  readonly kept: (Named & { readonly file: string })[];
  readonly skipped: (Named & { readonly reason: string })[];
  readonly secrets: (Secret & { readonly variable: string })[];
}

function loadableText(candidate: Candidate, draft: Draft): string | { reason: string } {
  try {
    const text = candidate.write(draft);
    compileManifest(text);
    return text;
  } catch (thrown) {
    if (thrown instanceof Inexpressible) return { reason: thrown.message };
    if (!(thrown instanceof ToolCladError)) throw thrown;
    const fault = thrown.problems[0]?.message ?? thrown.message;
    return { reason: `its manifest would not load: ${fault}` };
  }
}

export function saveManifests(candidates: readonly Candidate[], dir: string): ImportReport {
  const report: ImportReport = { created: [], kept: [], skipped: [], secrets: [] };
  const entries = platform.files.stat(dir) ? platform.files.list(dir) : [];
  const present = new Map(entries.map(({ name }) => [name.toLowerCase(), name]));
  for (const candidate of candidates) {
    const { name, source } = candidate;
    const draft = new Draft();
    const text = loadableText(candidate, draft);
    if (typeof text !== "string") {
      report.skipped.push({ name, source, ...text });
      continue;
    }
    const existing = present.get(name + MANIFEST_SUFFIX);
    const file = join(dir, existing ?? name + MANIFEST_SUFFIX);
    if (existing !== undefined) {
      report.kept.push({ name, source, file });
      continue;
    }
    platform.files.makeDir(dir, { recursive: true, mode: 0o755 });
    platform.files.create(file, text, 0o644);
    report.created.push({ name, source, file, notes: [...draft.notes] });
    for (const secret of draft.secrets) {
      if (report.secrets.some((known) => known.name === secret.name)) continue;
      report.secrets.push({ ...secret, variable: secretVariable(secret.name) });
    }
  }
  return report;
}
