/** GitHub's API as tools, and requests for them in a user's words. */
import { readDocument } from "../../src/authoring/import/openapi/document.ts";
import { openApiCandidates } from "../../src/authoring/import/openapi/mod.ts";
import { claimToolName } from "../../src/authoring/import/names.ts";
import { saveManifests } from "../../src/authoring/import/save.ts";
import { inRepo } from "../build/repo.ts";

export async function importGithub(dir: string): Promise<void> {
  const file = inRepo("node_modules/@octokit/openapi/generated/api.github.com.json");
  saveManifests(openApiCandidates(await readDocument(file)), dir);
}

/** Each request, and the name of the tool that answers it. */
export function githubRequests(file = "github_requests.tsv"): [request: string, tool: string][] {
  const lines = Deno.readTextFileSync(inRepo("scripts/bench", file)).split("\n");
  return lines.filter((line) => /^[^#]/.test(line)).map((line) => line.split("\t"))
    .map(([request, operation]) => [request!, claimToolName(new Set(), operation!)]);
}
