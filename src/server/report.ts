import { formatProblem } from "../core/problems.ts";
import { quoted, suggestion } from "../core/text.ts";
import { evidenceRoot } from "../evidence/root.ts";
import { platform } from "../platform/mod.ts";
import { isInside } from "../platform/path.ts";
import { type PolicyFile, readPolicyFiles } from "../policy/cedar/files.ts";
import { misspeltGroups } from "../policy/cedar/misspelt_groups.ts";
import type { OpenToolbox } from "../toolbox/toolbox.ts";
import { type Catalog, namesOf } from "./tools/catalog.ts";
import type { Log } from "./log.ts";

function policyFiles(toolbox: OpenToolbox): readonly PolicyFile[] {
  const { policyFolder } = toolbox.snapshot();
  try {
    return policyFolder ? readPolicyFiles(policyFolder) : [];
  } catch {
    // Every call is then denied with the reason.
    return [];
  }
}

/** Logs what an operator should know about the files that have just been loaded. */
export function reportLoad(toolbox: OpenToolbox, catalog: Catalog, log: Log): void {
  const warn = (message: string): void => log.warn("warning", { message });
  for (const { file, error } of toolbox.failures()) {
    log.error("load_failed", { file, message: error.message });
  }
  for (const fault of catalog.faults) log.error("load_failed", fault);

  const project = toolbox.project();
  for (const { warnings } of toolbox.snapshot().manifests.values()) {
    for (const warning of warnings) warn(formatProblem(warning));
  }
  for (const name of catalog.callbacks) {
    warn(
      `${quoted(name)} is not served: a callback tool needs a handler, given through the library`,
    );
  }
  for (const glob of catalog.idleGlobs) warn(`the filter ${quoted(glob)} matches no tool`);
  for (const name of Object.keys(project.config.serve?.calls_per_minute ?? {})) {
    if (toolbox.list().some((tool) => namesOf(tool).includes(name))) continue;
    warn(`[serve] calls_per_minute names ${quoted(name)}, and there is no such tool`);
  }

  const { groups = {}, limits, oauth } = project.config.serve ?? {};
  for (const group of oauth ? [] : Object.keys(limits?.groups ?? {})) {
    if (!Object.hasOwn(groups, group) && !suggestion(group, Object.keys(groups))) {
      warn(`[serve.limits] names the group ${quoted(group)}, which is not in [serve.groups]`);
    }
  }

  misspeltGroups(policyFiles(toolbox), project.config).forEach(warn);

  const root = evidenceRoot(project.config);
  if (isInside(platform.tempDir(), root)) {
    const first = platform.env("TOOLCLAD_EVIDENCE_DIR") ? "unset TOOLCLAD_EVIDENCE_DIR, and " : "";
    const fix = `${first}set [evidence] dir in toolclad.toml to a folder outside it`;
    warn(
      `the ledger and the stored output are in the temporary folder (${root}), where they may ` +
        `be deleted: ${fix}`,
    );
  }
}
