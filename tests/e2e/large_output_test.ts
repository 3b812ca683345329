/** Encodings and large output, which each runtime handles with its own decoders and processes. */
import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { eventually, tempProject } from "../support/project.ts";

const latin1 = (text: string) => new Uint8Array(Buffer.from(text, "latin1"));

/** A project with one tool for each entry, which prints that output under that `[output]`. */
function printing(tools: Record<string, [printed: string | Uint8Array, output: string]>) {
  const project = tempProject({ "toolclad.toml": "", "tmp/.keep": "" });
  for (const [name, [printed, output]] of Object.entries(tools)) {
    const exec = JSON.stringify(["cat", project.write(`${name}.out`, printed)]);
    const about = `name = "${name}"\nbinary = "cat"\ndescription = "Prints a file"`;
    project.write(
      `tools/${name}.clad.toml`,
      `[tool]\n${about}\n[command]\nexec = ${exec}\n[output]\n${output}\n`,
    );
  }
  return project;
}

const header = (name: string) => Array.from({ length: 100 }, (_, index) => name + index).join(",");
const SPARSE = `${header("a_rather_long_name_for_a_column_")}\n${header("x")}\n${
  "1,yes\n".repeat(175_000)
}`;
const COUNT = 100_000;
const ROWS = `n,note\n${
  Array.from({ length: COUNT }, (_, n) => `${n},"é, row ${n} of many"\n`).join("")
}`;

Deno.test("encodings, conditions and schemas that a manifest declares", async () => {
  const windows = latin1("price,price\n\x805,\x93\x9f\x94\n");
  using project = printing({
    declared: [windows, 'format = "csv"\nencoding = "windows-1252"\nschema = true'],
    undeclared: [windows, 'format = "csv"'],
    page: [latin1("<meta charset=iso-8859-1>\x80"), ""],
    failing: [
      '{"ok":false}',
      `format = "json"\n[[output.fail_when]]\nresults = "!ok"\nmessage = "the service said no"`,
    ],
  });
  const run = async (name) => (await cli(project, ["run", name])).json;
  const declared = await run("declared");
  assert.deepEqual(declared.results, { parsed_output: [{ price: "€5", price_2: "“Ÿ”" }] });
  assert.match(declared.warnings[0], /'price_2'/);
  assert.match((await run("undeclared")).error, /encoding = "windows-1252"/);
  assert.equal((await run("page")).results.raw_output, "<meta charset=iso-8859-1>€");
  const { status, exit_code, error } = await run("failing");
  assert.deepEqual([status, exit_code, error], ["error", 0, "the service said no"]);
});

Deno.test("a small CSV that would make a huge result is an error that names the limit", async () => {
  using project = printing({ sparse: [SPARSE, 'format = "csv"'] });
  const { code, json } = await cli(project, ["run", "sparse"]);
  assert.deepEqual([code, json.status], [3, "error"]);
  assert.match(json.error, /limit of 256 MiB.*max_bytes/);
});

Deno.test("binary output is a file of its exact bytes, and an image for a model", async () => {
  const png = latin1(`\x89PNG\r\n\x1a\n${"\0\xff\x1b[1m".repeat(9000)}`);
  using project = printing({
    picture: [png, 'format = "binary"'],
    cut: [png, 'format = "binary"\nmax_bytes = 100'],
  });
  const { results, output_hash, attachments } = (await cli(project, ["run", "picture"])).json;
  const { file, ...about } = results;
  assert.deepEqual([Deno.readFileSync(file), attachments], [png, undefined]);
  assert.deepEqual(about, {
    bytes: png.length,
    sha256: output_hash.slice(7),
    media_type: "image/png",
  });
  const cut = (await cli(project, ["run", "cut"])).json;
  assert.deepEqual([cut.status, /raise max_bytes/.test(cut.error)], ["error", true]);

  await using mcp = await connectStdio(project);
  const { content } = await mcp.client.callTool({ name: "picture", arguments: {} });
  const data = Buffer.from(png).toString("base64");
  assert.deepEqual(content[1], { type: "image", mimeType: "image/png", data });
});

function workersOf(pid: number): number[] {
  const children = Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`).split(" ");
  return children.filter((child) => {
    try {
      return /parse.worker/.test(Deno.readTextFileSync(`/proc/${child}/cmdline`));
    } catch {
      return false;
    }
  }).map(Number);
}

Deno.test("the server keeps large results as bytes, and outlives its workers", async (t) => {
  const unique = "[output.schema.properties.parsed_output]\nuniqueItems = true";
  using project = printing({
    rows: [ROWS, 'format = "csv"'],
    sparse: [SPARSE, 'format = "csv"'],
    endless: [ROWS, `format = "csv"\n${unique}`],
  });
  const env = { TMPDIR: project.path("tmp") };
  await using mcp = await connectStdio(project, ["--job-after", "600"], { env });
  const parsed_output = Array.from(
    { length: COUNT },
    (_, n) => ({ n: `${n}`, note: `é, row ${n} of many` }),
  );
  const json = Buffer.from(JSON.stringify({ parsed_output }));
  const { result_handle, result_bytes, preview } = (await mcp.call("rows", {})).data;
  const read = async (args) =>
    (await mcp.call("toolclad_read_result", { result_handle, ...args })).data;

  await t.step("they are paged, searched and queried from a file with no name", async () => {
    assert.equal(result_bytes, json.length);
    assert.ok(json.toString().endsWith(preview.tail) && json.toString().startsWith(preview.head));
    const offset = json.indexOf('{"n":"77777"');
    assert.equal((await read({ offset, length: 13 })).text, '{"n":"77777",');
    const { matches } = await read({ search: '"N":"77777"' });
    assert.deepEqual(matches.map((match) => match.offset), [offset + 1]);
    const query = "parsed_output[].n";
    const first = await read({ query });
    const second = await read({ query, offset: first.next_offset });
    assert.ok(JSON.stringify(parsed_output.map(({ n }) => n)).startsWith(first.text + second.text));
    const open = [...Deno.readDirSync(`/proc/${mcp.pid}/fd`)].map(({ name }) => name);
    const files = open.map((fd) => Deno.readLinkSync(`/proc/${mcp.pid}/fd/${fd}`));
    assert.equal(
      files.filter((file) => /tmp\/toolclad-result-\w+ \(deleted\)$/.test(file)).length,
      1,
    );
  });

  await t.step("a result past the limit fails only its call", async () => {
    assert.match((await mcp.call("sparse", {})).data.error, /limit of 256 MiB/);
  });

  await t.step("so does a worker that is killed", async () => {
    const call = mcp.call("endless", {});
    Deno.kill(await eventually(() => workersOf(mcp.pid)[0], "a worker to start"), "SIGKILL");
    const { status, error } = (await call).data;
    assert.deepEqual([status, /parsing did not finish.*SIGKILL/.test(error)], ["error", true]);
    assert.equal((await read({ query: "length(parsed_output)" })).text, `${COUNT}`);
  });
});
