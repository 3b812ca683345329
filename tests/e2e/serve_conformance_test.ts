import assert from "node:assert/strict";
import { startHttp } from "../support/mcp_client.ts";
import { tempProject } from "../support/project.ts";
import { addConformanceTools, assertConforms } from "./conformance_fixture.ts";

Deno.test("the official conformance suite passes wherever it applies", async () => {
  using project = tempProject();
  addConformanceTools(project);
  await using server = await startHttp(project, ["--no-auth"]);
  assert.deepEqual(server.logs("load_failed"), []);
  await assertConforms(server.url);
});
