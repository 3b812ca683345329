import assert from "node:assert/strict";
import { join } from "node:path";
import { openToolbox } from "../../../mod.ts";
import { readDocument } from "../../../src/authoring/import/openapi/document.ts";
import { openApiCandidates } from "../../../src/authoring/import/openapi/mod.ts";
import { saveManifests } from "../../../src/authoring/import/save.ts";
import { lint } from "../../../src/authoring/lint/mod.ts";
import { compileManifest } from "../../../src/manifest/compile.ts";
import { nameFault } from "../../../src/core/mcp_names.ts";
import { mockServer } from "../../support/mock_server.ts";
import { libraryProject, REPO, tempProject } from "../../support/project.ts";

const github = await readDocument(
  join(REPO, "node_modules/@octokit/openapi/generated/api.github.com.json"),
);

Deno.test("GitHub's API imports without a warning, as far as the docs say", () => {
  using project = tempProject();
  const candidates = openApiCandidates(github);
  const { created } = saveManifests(candidates, project.dir);
  for (const { name, file } of created) {
    const contract = compileManifest(Deno.readTextFileSync(file), { file });
    assert.deepEqual([...contract.warnings, ...lint({ contract, config: {} })], []);
    assert.equal(nameFault(name), undefined);
  }
  assert.ok(created.length / candidates.length >= 0.995);
  assert.deepEqual(created.flatMap(({ notes }) => notes).filter((n) => /only one/.test(n)), []);
  const docs = Deno.readTextFileSync(join(REPO, "docs/reference/import.md")).replace(/\s+/g, " ");
  const [covered, all] = [created, candidates].map(({ length }) => length.toLocaleString("en"));
  const noted = created.filter(({ notes }) => notes.length > 0).length;
  for (const claim of [`${covered} of its ${all} operations`, `${noted} of them carry a note`]) {
    assert.ok(docs.includes(claim), claim);
  }
});

Deno.test("GitHub's manifests call a mock with the right paths, queries and bodies", async () => {
  using project = libraryProject({}, { TOOLCLAD_SECRET_GH: "token-of-the-test" });
  await using server = mockServer(() => Response.json({ id: 1 }));
  const repo = { owner: "o", repo: "r" };
  const calls = {
    issues_list_for_repo: { ...repo, state: "closed", labels: "a b&c", per_page: 5 },
    issues_create: { ...repo, title: 'Say "hi"', body: "a\nb", labels: ["x", "y"] },
    git_create_commit: { ...repo, message: "m", tree: "t", author_name: "A", author_email: "e" },
  };
  const candidates = openApiCandidates(github, { baseUrl: new URL(server.origin), bearer: "gh" });
  saveManifests(candidates.filter(({ name }) => name in calls), project.path("tools"));
  const toolbox = await openToolbox(project.dir);
  try {
    for (const [name, args] of Object.entries(calls)) {
      assert.equal((await toolbox.call(name, args)).status, "success");
    }
  } finally {
    await toolbox.close();
  }
  assert.deepEqual(
    server.requests.map(({ method, url, body }) => [method, url, body && JSON.parse(body)]),
    [
      ["GET", "/repos/o/r/issues?state=closed&labels=a%20b%26c&per_page=5", ""],
      ["POST", "/repos/o/r/issues", { title: 'Say "hi"', body: "a\nb", labels: ["x", "y"] }],
      ["POST", "/repos/o/r/git/commits", {
        message: "m",
        tree: "t",
        author: { name: "A", email: "e" },
      }],
    ],
  );
  assert.equal(server.requests[0].headers.get("authorization"), "Bearer token-of-the-test");
});
