import assert from "node:assert/strict";
import { join } from "node:path";
import { cli } from "../support/cli.ts";
import { mockServer } from "../support/mock_server.ts";
import { findProgram, testWith } from "../support/needs.ts";
import { REPO, tempProject } from "../support/project.ts";

const PETS = `openapi: 3.0.3
servers: [{ url: /v1 }]
security: [{ key: [] }]
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Key }
paths:
  /shops/{shop}/pets:
    parameters: [{ name: shop, in: path, required: true, schema: { type: string } }]
    get: { operationId: listPets }
    put:
      operationId: uploadPets
      requestBody: { content: { multipart/mixed: {} } }
    post:
      operationId: addPet
      parameters: [{ name: dry-run, in: query, schema: { type: boolean } }]
      requestBody:
        content:
          application/json:
            schema:
              required: [name]
              properties:
                name: { type: string }
                size: { properties: { kg: { type: number, minimum: 0 } } }
      responses: { "201": { content: { application/json: {} } } }
`;

Deno.test("import openapi writes manifests that validate and call the API", async () => {
  using project = tempProject({ "pets.yaml": PETS });
  await using server = mockServer(() => Response.json({ id: 7 }, { status: 201 }));
  const importing = ["import", "openapi", "pets.yaml", "--base-url", server.origin];
  const first = await cli(project, importing);
  assert.equal(first.code, 0, first.stderr);
  assert.match(first.stdout, /skipped uploadPets: its body: it is 'multipart\/mixed'/);
  assert.match(first.stdout, /2 of 3 imported[^]*Set TOOLCLAD_SECRET_127_0_0_1_KEY to an API key/);
  assert.equal((await cli(project, ["validate", "--strict"])).code, 0);

  const args = ["shop=a b", "dry_run=true", "name=Rex", "size_kg=2.5"].flatMap((a) => ["--arg", a]);
  const run = await cli(project, ["run", "tools/add_pet.clad.toml", ...args], {
    env: { TOOLCLAD_SECRET_127_0_0_1_KEY: "key-of-the-test" },
  });
  assert.equal(run.json.status, "success", run.stderr);
  const [{ url, headers, body }] = server.requests;
  assert.equal(url, "/v1/shops/a%20b/pets?dry-run=true");
  assert.equal(headers.get("x-key"), "key-of-the-test");
  assert.equal(body, '{"name":"Rex","size":{"kg":2.5}}');

  const again = (await cli(project, [...importing, "--only", "add*,listPets", "--json"])).json;
  assert.deepEqual([again.created, again.kept.length, again.skipped], [[], 2, []]);
});

Deno.test("import says why it wrote nothing", async () => {
  using project = tempProject({ "pets.yaml": PETS });
  for (
    const [args, code, message] of [
      [["openapi"], 2, /openapi FILE or mcp SERVER/],
      [["openapi", "none.yaml"], 1, /no such file/],
      [["openapi", "pets.yaml"], 1, /give --base-url/],
      [["openapi", "pets.yaml", "--only", "add_pets"], 2, /did you mean 'add_pet'/],
      [["mcp", "files"], 1, /declare it under \[mcp.servers\]/],
    ]
  ) {
    const result = await cli(project, ["import", ...args]);
    assert.equal(result.code, code, result.stderr);
    assert.match(result.stdout + result.stderr, message);
  }
  assert.throws(() => Deno.statSync(project.path("tools")));
});

const MODULES = join(REPO, "node_modules");
const FILESYSTEM = join(MODULES, "@modelcontextprotocol/server-filesystem/dist/index.js");

function filesProject() {
  const project = tempProject({ "notes/plan.md": "the plan" });
  const exec = JSON.stringify([findProgram("node"), FILESYSTEM, project.path("notes")]);
  project.write("toolclad.toml", `[mcp.servers.files]\nexec = ${exec}\n`);
  return project;
}

testWith(["node"], "import mcp writes manifests that call the real server", async () => {
  using project = filesProject();
  const { created, skipped } = (await cli(project, ["import", "mcp", "files", "--json"])).json;
  assert.ok(created.length > 10);
  assert.deepEqual(skipped.map(({ source }) => source), []);
  assert.equal((await cli(project, ["validate", "--strict"])).code, 0);

  const path = ["--arg", `path=${project.path("notes/plan.md")}`];
  const read = await cli(project, ["run", "tools/files_read_text_file.clad.toml", ...path]);
  assert.match(JSON.stringify(read.json.results), /the plan/);
  const edits = [
    "--arg",
    'edits=[{"oldText":"the","newText":"a"},{"oldText":"plan","newText":"b"}]',
  ];
  await cli(project, ["run", "tools/files_edit_file.clad.toml", ...path, ...edits, "--approve"]);
  assert.equal(Deno.readTextFileSync(project.path("notes/plan.md")), "a b");
  const write = ["run", "tools/files_write_file.clad.toml", ...path, "--arg", "content=x"];
  assert.equal((await cli(project, [...write, "--json"])).json.error.code, "approval_required");
});

testWith(["node", "bwrap"], "import mcp starts the server in a required sandbox", async () => {
  const attempt = async (readable) => {
    using project = filesProject();
    const config = Deno.readTextFileSync(project.path("toolclad.toml"));
    const folders = JSON.stringify(readable(project));
    const runtime = `[runtime]\nsandbox = "required"\nsandbox_read = ${folders}\n`;
    project.write("toolclad.toml", runtime + config);
    return await cli(project, ["import", "mcp", "files"]);
  };
  assert.match((await attempt(() => [])).stderr, /cannot list the MCP server's tools/);
  const granted = await attempt((project) => [MODULES, project.path("notes")]);
  assert.equal(granted.code, 0, granted.stderr);
});
