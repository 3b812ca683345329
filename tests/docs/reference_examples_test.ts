/** Runs the reference's examples as they are written, and compares them with what the pages show. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "smol-toml";
import { execute, loadManifest, tokenizeTemplate } from "../../mod.ts";
import { cli, cliEnv, outputOf } from "../support/cli.ts";
import { argsToml, commandToml } from "../support/manifests.ts";
import { libraryProject, REPO, tempProject } from "../support/project.ts";
import { BLOCKS } from "./blocks.ts";

const blocksOn = (name: string) =>
  BLOCKS.filter(({ page }) => page === `docs/reference/${name}.md`);

/** The one block of a page that holds `text`. */
function block(name: string, text: string) {
  const found = blocksOn(name).filter(({ code }) => code.includes(text));
  assert.equal(found.length, 1, `blocks of ${name}.md with ${text}`);
  return found[0].code;
}

/** The files that these blocks name in their first lines. */
function filesOf(...codes: string[]) {
  return Object.fromEntries(codes.map((code) => [/^# (\S+)/m.exec(code)![1], code]));
}

Deno.test("the program on the compatibility page prints what the page shows", async () => {
  using project = tempProject(filesOf(block("compatibility", "# tools/count_to")));
  const source = block("compatibility", "await execute");
  const program = project.write("main.ts", source.replace('"toolclad"', `"${REPO}/mod.ts"`));
  const { stdout, stderr } = await outputOf(new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--config", join(REPO, "deno.json"), program],
    cwd: project.dir,
    env: cliEnv(project),
    stdout: "piped",
    stderr: "piped",
  }).spawn());
  assert.equal(stdout, block("compatibility", "refused: invalid"), stderr);
});

Deno.test("the dry run on the commands page builds the command that the page shows", async () => {
  using project = tempProject(filesOf(block("commands", "# tools/recent_commits")));
  const [, ...args] = tokenizeTemplate(block("commands", "toolclad test").trim());
  const { json } = await cli(project, [...args, "--json"]);
  assert.equal(json.command, block("commands", "git log --max-count").trim());
});

Deno.test("a misspelt key gives the error that the manifest page shows", async () => {
  const misspelt = block("manifest", "[args.target]").replace("required", "requird");
  using project = tempProject(filesOf(misspelt));
  const { stderr } = await cli(project, ["test", "tools/whois_lookup.clad.toml"]);
  assert.equal(stderr.replace(project.dir, "/srv/agent"), `Error: ${block("manifest", "requird")}`);
});

/** The envelope of a tool that prints `printed`, and has `fragment` after its `[output]` line. */
async function reading(printed: string | Uint8Array, fragment: string) {
  using project = libraryProject({ printed });
  const toml = commandToml(["cat", project.path("printed")], { output: fragment });
  return await execute(loadManifest(project.write("a.clad.toml", toml)), {});
}

Deno.test("the samples of output are read as the pages say", async () => {
  const xml = '<scan by="a"><port id="22">ssh</port><port id="80"/></scan>';
  const scan = await reading(xml, 'format = "xml"');
  assert.deepEqual(scan.results, JSON.parse(block("output", '"@by"')));

  const unit = await reading(block("formats", "Id=web.service"), 'format = "keyvalue"');
  assert.deepEqual(unit.results, { Id: "web.service", ActiveState: "failed" });

  const encoding = block("output", "windows-1252").replace("[output]\n", "");
  const prices = await reading(new Uint8Array([0x61, 0x0a, 0x80, 0x0a]), encoding);
  assert.deepEqual(prices.results, { parsed_output: [{ a: "€" }] });

  const signs = `format = "json"\n${block("output", "[[output.fail_when]]")}`;
  assert.equal((await reading('{"errors": ["no"]}', signs)).error, "the query was rejected");
  assert.equal((await reading('{"errors": []}', signs)).status, "success");
});

Deno.test("each example of select gives what its note says", async () => {
  const select = block("output", "to_number(size)").split("\n").map((line) =>
    line.split(/ {3,}/)[0]
  );
  const rows = [
    ["jsonl", '{"type":"match","data":{"path":{"text":"a"}}}\n{"type":"end"}', {
      parsed_output: ["a"],
    }],
    ["xml", '<scan><port id="22"/><port id="80"/></scan>', { ports: ["22", "80"] }],
    ["csv", "size\n999\n1001\n", { parsed_output: [{ size: "1001" }] }],
  ];
  for (const [index, [format, printed, expected]] of rows.entries()) {
    const fragment = `format = "${format}"\nselect = ${JSON.stringify(select[index])}`;
    assert.deepEqual((await reading(printed, fragment)).results, expected);
  }
});

Deno.test("the token file on the callers page is read", async () => {
  using project = tempProject();
  project.write("tokens.toml", block("callers", "[tokens]"), 0o600);
  const { stdout } = await cli(project, ["token", "list"]);
  assert.match(stdout, /scanner[^]*reporter|reporter[^]*scanner/);
});

Deno.test("the inventory on the hosts page imports as the hosts that the page names", async () => {
  using project = tempProject({
    "inventory.ini": block("hosts", "[all:vars]"),
    "toolclad.toml": "",
  });
  await cli(project, ["import", "hosts", "inventory.ini"]);
  const { hosts, host_groups } = parse(Deno.readTextFileSync(project.path("toolclad.toml")));
  const users = Object.entries(hosts).map(([name, { user }]) => `${user}@${name}`);
  assert.deepEqual(users.sort(), ["deploy@db1", "deploy@web1", "deploy@web2"]);
  assert.deepEqual(Object.keys(host_groups).sort(), ["all", "db", "web"]);
});

Deno.test("two bad arguments give the refusal that the arguments page shows", async () => {
  const args = argsToml({
    target: 'type = "scope_target", scope_check = true',
    max_rate: 'type = "integer", min = 1, max = 10000',
  });
  using project = tempProject({
    "a.clad.toml": commandToml(["echo", "{target}", "{max_rate}"], { args }),
    "scope/scope.toml": '[scope]\nallowed_domains = ["example.com", "*.example.com"]',
  });
  const call = ["test", "a.clad.toml", "--arg", "target=10.0.0.1", "--arg", "max_rate=0"];
  assert.equal((await cli(project, call)).stderr, block("arguments", "2 problems"));
});

Deno.test("the fragments of a manifest on the pages load", () => {
  const fragments = [
    block("catalogue", "[tool.programs.dig]"),
    block("packs-files", "[tool.sandbox]"),
  ];
  using project = tempProject();
  const file = project.write("a.clad.toml", [commandToml(["dig"]), ...fragments].join("\n"));
  const { tool } = loadManifest(file);
  assert.deepEqual([tool.programs.dig.min_version, tool.sandbox.write], ["9.16", ["files"]]);
});
