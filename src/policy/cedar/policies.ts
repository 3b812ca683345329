import { messageOf, ToolCladError } from "../../core/errors.ts";
import { type PolicyFolder, readPolicyFiles } from "./files.ts";
import type { Policies } from "./types.ts";

function brokenPolicies(thrown: unknown): Policies {
  const error = thrown instanceof ToolCladError
    ? thrown
    : new ToolCladError("invalid_config", messageOf(thrown));
  const reason = `the Cedar policies cannot be used, so every call is denied: ${error.message}`;
  return {
    error,
    key: reason,
    rulesOut: () => reason,
    decide: () => ({ allowed: false, policies: [], reason }),
  };
}

/** Never throws. `undefined` if a folder that was found by walking holds no policy file. */
export async function loadPolicies(folder: PolicyFolder): Promise<Policies | undefined> {
  try {
    const files = readPolicyFiles(folder);
    if (files.length === 0) return undefined;
    const { compilePolicies } = await import("./decide.ts");
    return await compilePolicies(files);
  } catch (thrown) {
    return brokenPolicies(thrown);
  }
}
