/** The flags through which an operator grants and demands, shared by the commands that call tools. */
import { ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { discoverProject } from "../project/discover.ts";
import type { SnapshotOptions } from "../project/snapshot.ts";
import type { Project } from "../project/types.ts";
import type { OpenToolbox } from "../toolbox/toolbox.ts";
import { type Flag, type Input, usageError } from "./command.ts";

type Flags = Readonly<Record<string, Flag>>;

export const OPERATOR_FLAGS: Flags = {
  root: { value: "NAME=DIR", multiple: true, help: "Bind a root to a folder" },
  policies: { value: "DIR", help: "Use these Cedar policies, in place of policies/" },
  sandbox: { help: "Confine every tool, or refuse it" },
  "require-signatures": { help: "Load only manifests with a valid signature" },
};

export const TOOLS_FLAG: Flags = {
  tools: { value: "DIR", help: "The folder of manifests (default ./tools)" },
};

export const PRINCIPAL_FLAG: Flags = {
  principal: { value: "NAME", help: "Who is calling, for policies and the ledger (default local)" },
};

/** The values of a repeated `--flag KEY=VALUE`, split at the first `=`. */
export function pairs(input: Input, flag: string, shape: string): [string, string][] {
  return input.all(flag).map((pair) => {
    const at = pair.indexOf("=");
    if (at < 1) {
      throw usageError(`--${flag} takes ${shape}, but ${quoted(pair)} has no name and '='`);
    }
    return [pair.slice(0, at), pair.slice(at + 1)];
  });
}

export function operatorOptions(input: Input): SnapshotOptions {
  const roots = pairs(input, "root", "NAME=DIR");
  // An unset shell variable must not quietly mean the current folder.
  if (roots.some(([, dir]) => dir === "") || input.text("policies") === "") {
    throw usageError("--root and --policies need a folder, and one of them is empty");
  }
  return {
    roots: Object.fromEntries(roots),
    policies: input.text("policies"),
    sandbox: input.has("sandbox"),
    requireSignatures: input.has("require-signatures"),
  };
}

export async function openCliToolbox(
  input: Input,
  { dir = input.text("tools"), ...options }: SnapshotOptions & { dir?: string | undefined } = {},
): Promise<OpenToolbox> {
  const { openToolbox } = await import("../toolbox/toolbox.ts");
  return openToolbox(dir, { ...operatorOptions(input), ...options });
}

/** The project of the tools folder, without loading a tool. A mistyped folder must not mean another. */
export function projectOf(input: Input): Project {
  const named = input.text("tools");
  if (named !== undefined && platform.files.stat(named)?.kind !== "dir") {
    throw new ToolCladError("not_found", `--tools names ${quoted(named)}, which is not a folder`);
  }
  return discoverProject(named ?? "tools");
}
