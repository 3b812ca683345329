/** Rewrites an old manifest's text in the current format. */
import type { CustomTypes } from "../../core/args/keys.ts";
import { type Problem, ToolCladError } from "../../core/errors.ts";
import { compileManifest } from "../../manifest/compile.ts";
import { addBlockInternal, dropRefusedDefaults, inlineCustomTargets } from "./arguments.ts";
import { renameAliases, unquotePlaceholders } from "./command.ts";
import { TomlDocument } from "./document.ts";
import type { Migration, Step } from "./step.ts";
import { templateToExec } from "./template.ts";

/** In order: each may depend on those before it. */
const STEPS: readonly Step[] = [
  unquotePlaceholders,
  renameAliases,
  templateToExec,
  inlineCustomTargets,
  addBlockInternal,
  dropRefusedDefaults,
];

/** The loader's help, except where it would loosen the manifest or does not fit. */
function adviceFor({ kind, key, help }: Problem): string | undefined {
  if (kind === "unknown_key" && key?.endsWith(".feeds_decision")) {
    return "it marks a value that another runtime's decisions rest on, and toolclad does not " +
      "enforce that: state the rule in a Cedar policy, then remove the key";
  }
  return help;
}

export interface Change {
  readonly key: string;
  readonly message: string;
}

export interface Migrated {
  readonly text: string;
  readonly changes: readonly Change[];
  /** What still keeps the manifest from loading. Only a person can settle these. */
  readonly decisions: readonly Problem[];
}

export function migrateText(text: string, file: string, customTypes?: CustomTypes): Migrated {
  const document = new TomlDocument(text, file);
  const changes: Change[] = [];
  const migration: Migration = {
    document,
    customTypes,
    problems() {
      try {
        compileManifest(document.text, { file, customTypes });
        return [];
      } catch (thrown) {
        if (thrown instanceof ToolCladError && thrown.problems.length > 0) return thrown.problems;
        throw thrown;
      }
    },
    changed: (path, message) => void changes.push({ key: path.join("."), message }),
  };
  for (const step of STEPS) step(migration);
  const decisions = migration.problems().map((problem) => ({
    ...problem,
    help: adviceFor(problem),
  }));
  return { text: document.text, changes, decisions };
}
