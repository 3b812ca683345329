import assert from "node:assert/strict";
import { tempProject } from "../support/project.ts";
import { output, staged } from "./staged.ts";

const API = "openapi: 3.0.3\nservers: [{url: 'https://example.com'}]\npaths: {/a: {get: {}}}\n";

Deno.test("the binary and the npm package import YAML", async () => {
  const npm = ["node", staged("consumer/node_modules/toolclad/dist/cli.cjs")];
  for (const program of [[staged("alone/toolclad")], npm]) {
    using project = tempProject({ "api.yaml": API });
    const argv = [...program, "import", "openapi", "api.yaml"];
    assert.match(await output(argv, { cwd: project.dir }), /1 of 1 imported/);
  }
});
